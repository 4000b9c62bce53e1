package org.ontolink.client;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Calls an ontolink server. It is safe to share between threads.
 *
 * <pre>{@code
 * try (OntolinkClient client = OntolinkClient.start()) {
 *     client.match(Paths.get("a.owl"), Paths.get("b.owl")).forEach(System.out::println);
 * }
 * }</pre>
 */
public final class OntolinkClient implements AutoCloseable {
    /** Something that can be streamed to the server. */
    public interface Content {
        void writeTo(OutputStream output) throws IOException;
    }

    private static final Gson GSON = new Gson();
    private static final Duration HEALTH_TIMEOUT = Duration.ofSeconds(60);

    private final URI uri;
    private final String token;
    private final LocalServer ownServer;
    private volatile Duration timeout = Duration.ofHours(24);

    private OntolinkClient(URI uri, String token, LocalServer ownServer) {
        this.uri = URI.create(uri.toString().replaceFirst("/*$", "/"));
        this.token = token;
        this.ownServer = ownServer;
    }

    /**
     * Uses a running server, such as {@code http://127.0.0.1:8080}. Closing the client leaves it running.
     *
     * <p>The token of a server that this user started on this machine is found without help, as is the variable
     * {@code ONTOLINK_TOKEN}.
     */
    public static OntolinkClient attach(URI server) {
        return attach(server, null);
    }

    /** Uses a running server, with the token that it needs to train, or to load a model that the caller names. */
    public static OntolinkClient attach(URI server, String token) {
        return new OntolinkClient(server, token, null);
    }

    /**
     * Starts a server on a free loopback port, with further options of {@code ontolink serve}.
     *
     * <p>It runs the Python that the system property {@code ontolink.python} or the variable {@code ONTOLINK_PYTHON}
     * names, or else the {@code ontolink} on the PATH.
     */
    public static OntolinkClient start(String... options) throws OntolinkException {
        LocalServer server = new LocalServer(options);
        return new OntolinkClient(server.uri, server.token, server);
    }

    /** Returns the server's address, with a closing slash. */
    public URI getUri() {
        return uri;
    }

    /** Returns the server's token, for MELT's own classes to send, or null if none is known. */
    public String getToken() {
        return token == null ? AccessToken.find(uri) : token;
    }

    /** Sets how long the server may stay silent during a request. The default is a day, since a match can be long. */
    public void setTimeout(Duration silence) {
        timeout = silence;
    }

    /** Asks whether the server is up. */
    public Health health() throws OntolinkException {
        return GSON.fromJson(Http.call(uri.resolve("v1/health"), getToken(), null, null, HEALTH_TIMEOUT), Health.class);
    }

    /** Matches two files with the server's defaults. */
    public List<Cell> match(Path source, Path target) throws IOException {
        return match(source, target, Collections.emptyMap());
    }

    /** Matches two files, with MELT's parameters or ontolink's own, such as "ontolink.threshold". */
    public List<Cell> match(Path source, Path target, Map<String, ?> parameters) throws IOException {
        String sourceId = upload(source);
        String targetId = upload(target);
        List<Cell> cells = run(new StageCall("match").graphs(sourceId, targetId).parameters(parameters)).getCells();
        release(sourceId);
        release(targetId);
        return cells;
    }

    /** Returns each pair's probability of naming the same thing. */
    public double[] classify(List<TextPair> pairs) throws OntolinkException {
        JsonArray texts = new JsonArray();
        pairs.forEach(pair -> texts.add(pair.toJson()));
        return GSON.fromJson(post("classify", fields("pairs", texts)).get("scores"), double[].class);
    }

    /** Finds and links the mentions in a text. The server must have been started with {@code --kb}. */
    public List<Link> link(String text) throws OntolinkException {
        return link(Collections.singletonList(new Text(text)), new LinkOptions()).get(0);
    }

    /** Links many texts in one request, and returns the links of each, in order. */
    public List<List<Link>> link(List<Text> texts, LinkOptions options) throws OntolinkException {
        JsonArray documents = new JsonArray();
        texts.forEach(text -> documents.add(text.toJson()));
        JsonArray linked = post("link", options.request("documents", documents)).getAsJsonArray("documents");
        List<List<Link>> results = new ArrayList<>();
        for (int i = 0; i < texts.size(); i++) {
            Link[] links = GSON.fromJson(linked.get(i).getAsJsonObject().get("mentions"), Link[].class);
            for (Link link : links) {
                link.countCharsOf(texts.get(i).content);
            }
            results.add(Arrays.asList(links));
        }
        return results;
    }

    /** Links each term on its own, as {@code ontolink link --column} does. A null or empty term gets no entity. */
    public List<TermLink> linkTerms(List<String> terms, LinkOptions options) throws OntolinkException {
        JsonObject reply = post("link/terms", options.request("terms", terms));
        return Arrays.asList(GSON.fromJson(reply.get("links"), TermLink[].class));
    }

    /** Sends a graph in any supported syntax, and returns its id. The server keeps only its latest few. */
    public String upload(Content graph) throws OntolinkException {
        JsonObject reply = Http.call(uri.resolve("v1/graphs"), getToken(), "application/octet-stream", graph, timeout);
        return reply.get("id").getAsString();
    }

    private String upload(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new FileNotFoundException(file.toString());
        }
        try {
            return upload(output -> Files.copy(file, output));
        } catch (OntolinkException refusal) {
            throw new OntolinkException(file + ": " + refusal.getMessage(), refusal.getStatus(), refusal);
        }
    }

    /** Lets the server forget a graph. */
    public void release(String graphId) throws OntolinkException {
        post("release", fields("id", graphId));
    }

    /** Runs one stage. The status of the exception is 404 if a graph has to be uploaded again. */
    public StageCall run(StageCall call) throws OntolinkException {
        return GSON.fromJson(post("stage", call), StageCall.class);
    }

    /** Samples a share of a reference, and adds the other candidates of the sampled entities as negatives. */
    public TrainingExamples drawExamples(String sourceId, String targetId, List<Cell> reference, double fraction)
            throws OntolinkException {
        Object request = fields("source", sourceId, "target", targetId, "reference", reference, "fraction", fraction);
        TrainingExamples examples = new TrainingExamples();
        examples.rows.addAll(post("examples", request).getAsJsonArray("examples"));
        return examples;
    }

    /**
     * Fine-tunes the classifier on a loopback server, with settings such as "epochs", and writes a model folder. A
     * folder that already holds a model is refused.
     */
    public void trainClassifier(TrainingExamples examples, Path folder, Map<String, ?> settings)
            throws OntolinkException {
        trainClassifier(examples, folder, settings, false);
    }

    /** Fine-tunes the classifier; with {@code overwrite}, it replaces a model that the folder already holds. */
    public void trainClassifier(TrainingExamples examples, Path folder, Map<String, ?> settings, boolean overwrite)
            throws OntolinkException {
        String output = folder.toAbsolutePath().toString();
        JsonObject last = post(
                "train/classifier",
                fields("examples", examples.rows, "output", output, "settings", settings, "overwrite", overwrite));
        if (!"done".equals(last.get("phase").getAsString())) {
            throw new OntolinkException(uri + ": the server stopped before training had ended", 0, null);
        }
    }

    /** Stops the server, if this client started it. */
    @Override
    public void close() {
        if (ownServer != null) {
            ownServer.stop();
        }
    }

    private JsonObject post(String route, Object request) throws OntolinkException {
        byte[] body = GSON.toJson(request).getBytes(StandardCharsets.UTF_8);
        return Http.call(uri.resolve("v1/" + route), getToken(), "application/json", output -> output.write(body), timeout);
    }

    private static Map<Object, Object> fields(Object... namesAndValues) {
        Map<Object, Object> map = new HashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            map.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return map;
    }
}
