package org.ontolink.client;

import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** One exchange with the JSON API. */
final class Http {
    private static final int CONNECT_MILLISECONDS = 10_000;
    private static final int CHUNK_BYTES = 1 << 16;

    private Http() {}

    /** Returns the reply's last line: a training run streams its progress before that. */
    static JsonObject call(URI uri, String token, String contentType, OntolinkClient.Content body, Duration timeout)
            throws OntolinkException {
        int status = 0;
        try {
            HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection();
            connection.setConnectTimeout(CONNECT_MILLISECONDS);
            connection.setReadTimeout((int) Math.min(timeout.toMillis(), Integer.MAX_VALUE));
            connection.setInstanceFollowRedirects(false);
            if (token != null) {
                connection.setRequestProperty("Authorization", "Bearer " + token);
            }
            if (body != null) {
                connection.setRequestProperty("Content-Type", contentType);
                connection.setDoOutput(true);
                connection.setChunkedStreamingMode(CHUNK_BYTES);
                try (OutputStream output = new BufferedOutputStream(connection.getOutputStream(), CHUNK_BYTES)) {
                    body.writeTo(output);
                }
            }
            status = connection.getResponseCode();
            InputStream content = status < 400 ? connection.getInputStream() : connection.getErrorStream();
            JsonObject reply = JsonParser.parseString(lastLine(content)).getAsJsonObject();
            if (reply.has("error")) {
                throw new OntolinkException(reply.get("error").getAsString(), status, null);
            }
            return reply;
        } catch (OntolinkException refusal) {
            throw refusal;
        } catch (IOException failure) {
            throw new OntolinkException(uri + ": " + failure, status, failure);
        } catch (JsonParseException | IllegalStateException unreadable) {
            throw new OntolinkException(uri + ": this is not an ontolink server", status, unreadable);
        }
    }

    private static String lastLine(InputStream content) throws IOException {
        String last = "";
        if (content != null) {
            try (BufferedReader reader = new BufferedReader(new InputStreamReader(content, StandardCharsets.UTF_8))) {
                for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                    last = line;
                }
            }
        }
        return last;
    }
}
