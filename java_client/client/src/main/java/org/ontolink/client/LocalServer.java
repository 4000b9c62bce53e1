package org.ontolink.client;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** An {@code ontolink serve} process. It ends when its stdin closes, and so with this JVM, however that ends. */
final class LocalServer {
    private static final int STOP_SECONDS = 10;

    final URI uri;
    final String token = UUID.randomUUID().toString();
    private final Process process;

    LocalServer(String... options) throws OntolinkException {
        List<String> command = ontolinkCommand();
        command.addAll(Arrays.asList("serve", "--port", "0", "--until-stdin-closes"));
        command.addAll(Arrays.asList(options));
        String address;
        try {
            ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
            // Other users can read a process's arguments, but not its environment.
            builder.environment().put(AccessToken.VARIABLE, token);
            process = builder.start();
            address = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))
                    .readLine();
        } catch (IOException failure) {
            throw new OntolinkException(
                    "cannot run " + command.get(0) + "; put ontolink on the PATH, or set ONTOLINK_PYTHON", 0, failure);
        }
        if (address == null) {
            throw new OntolinkException(String.join(" ", command) + " failed; its message is on stderr", 0, null);
        }
        uri = URI.create(address);
    }

    private static List<String> ontolinkCommand() {
        String python = System.getProperty("ontolink.python", System.getenv("ONTOLINK_PYTHON"));
        return new ArrayList<>(python == null ? Arrays.asList("ontolink") : Arrays.asList(python, "-m", "ontolink"));
    }

    void stop() {
        try {
            process.getOutputStream().close();
            process.waitFor(STOP_SECONDS, TimeUnit.SECONDS);
        } catch (IOException alreadyGone) {
            // Nothing is left to tell.
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        } finally {
            process.destroy();
        }
    }
}
