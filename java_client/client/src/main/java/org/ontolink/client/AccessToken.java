package org.ontolink.client;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Finds the token that a loopback server asks for before it trains, or loads a model that the caller names. */
final class AccessToken {
    static final String VARIABLE = "ONTOLINK_TOKEN";

    private AccessToken() {}

    /** Returns the token that this user's server at that address saved, or else the variable's, or else null. */
    static String find(URI server) {
        String host = String.valueOf(server.getHost());
        if (!host.matches("localhost|127(\\.\\d+){3}|\\[::1]")) {
            return null;
        }
        String address = host.equals("localhost") ? "127.0.0.1" : host.replace("[::1]", "__1");
        // Python goes by this variable, where Java's own property may name another folder.
        String home = System.getenv(System.getProperty("os.name").startsWith("Windows") ? "USERPROFILE" : "HOME");
        try {
            byte[] saved = Files.readAllBytes(Paths.get(
                    home == null ? System.getProperty("user.home") : home,
                    ".ontolink",
                    "tokens",
                    address + "-" + server.getPort()));
            return new String(saved, StandardCharsets.UTF_8);
        } catch (IOException notSaved) {
            return System.getenv(VARIABLE);
        }
    }
}
