package org.ontolink.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.Alignment;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.AlignmentParser;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OntolinkClientTest {
    private static final Path EXAMPLES = Paths.get(System.getProperty("examples"));
    private static final Path SHOP = EXAMPLES.resolve("shop.ttl");
    private static final Path STORE = EXAMPLES.resolve("store.rdf");

    private static OntolinkClient client;

    @BeforeAll
    static void start() throws Exception {
        client = OntolinkClient.start("--kb", EXAMPLES.resolve("places.jsonl").toString());
    }

    @AfterAll
    static void stopLeavesNoServer() {
        client.close();
        assertEquals(0, assertThrows(OntolinkException.class, client::health).getStatus());
    }

    private static void ontolink(String... arguments) throws Exception {
        ProcessBuilder command = new ProcessBuilder("ontolink");
        command.command().addAll(Arrays.asList(arguments));
        assertEquals(0, command.redirectError(ProcessBuilder.Redirect.INHERIT).start().waitFor());
    }

    @Test
    void javaGetsWhatMeltReadsFromTheCommand(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("out.rdf");
        ontolink("match", SHOP.toFile().toURI().toString(), STORE.toString(), "-o", output.toString());
        Alignment parsed = AlignmentParser.parse(output.toFile());
        Set<String> expected = parsed.stream()
                .map(c -> new Cell(c.getEntityOne(), c.getEntityTwo(), c.getConfidence(), c.getRelation().toString()).toString())
                .collect(Collectors.toSet());
        assertTrue(expected.size() > 10);
        assertEquals(expected, client.match(SHOP, STORE).stream().map(Cell::toString).collect(Collectors.toSet()));

        Path rewritten = folder.resolve("melt.rdf");
        parsed.serialize(rewritten.toFile());
        ontolink("match", SHOP.toString(), STORE.toString(), "--known", rewritten.toString(), "-o", output.toString());
        assertTrue(new HashSet<>(AlignmentParser.parse(output.toFile())).containsAll(parsed));
    }

    @Test
    void classifies() throws Exception {
        double[] scores = client.classify(Arrays.asList(new TextPair("disc brake", "disk brake"), new TextPair("disc brake", "front light")));
        assertTrue(scores[0] > 10 * scores[1], Arrays.toString(scores));
    }

    @Test
    void linksWithJavaOffsets() throws Exception {
        String text = "\uD83D\uDEB2 along the Seine";
        List<Link> links = client.link(text);
        assertEquals("Seine", text.substring(links.get(0).getStart(), links.get(0).getEnd()));
        assertEquals("seine", links.get(0).getEntity().orElse(null));
        assertTrue(client.link("nothing here").isEmpty());
    }

    @Test
    void linksMarkedSpansInBatchesWithRunnersUp() throws Exception {
        String text = "\uD83D\uDEB2 to Paris, on the Seine";
        int start = text.indexOf("Paris");
        List<List<Link>> links = client.link(
                Arrays.asList(new Text(text).mention(start, start + 5), new Text("nothing here")),
                new LinkOptions().knowledgeBase("places").runnersUp(5));
        assertEquals(1, links.get(0).size());
        assertEquals(start, links.get(0).get(0).getStart());
        assertEquals("paris-france", links.get(0).get(0).getEntity().orElse(null));
        assertTrue(links.get(0).get(0).getRunnersUp().stream().anyMatch(one -> one.getEntity().equals("paris-texas")));
        assertTrue(links.get(1).isEmpty());
    }

    @Test
    void linksTerms() throws Exception {
        List<TermLink> links = client.linkTerms(Arrays.asList("Dalas; Seine", null), new LinkOptions().split(";"));
        assertEquals(
                Arrays.asList("0 dallas", "0 seine", "1 none"),
                links.stream().map(l -> l.getRow() + " " + l.getEntity().orElse("none")).collect(Collectors.toList()));
        TermLink doubted = client.linkTerms(
                        Arrays.asList("Paris"), new LinkOptions().branches("paris-texas").threshold(1))
                .get(0);
        assertEquals("paris-texas", doubted.getBestGuess().orElse(null));
    }

    @Test
    void exceptionsCarryTheServersMessage(@TempDir Path folder) throws Exception {
        Path cutOff = Files.write(folder.resolve("cut-off.rdf"), Arrays.copyOf(Files.readAllBytes(STORE), 500));
        OntolinkException refusal = assertThrows(OntolinkException.class, () -> client.match(cutOff, STORE));
        assertEquals(400, refusal.getStatus());
        assertTrue(refusal.getMessage().matches(".*cut-off.rdf.*XML.*"), refusal.getMessage());
        try (OntolinkClient attached = OntolinkClient.attach(client.getUri())) {
            assertEquals(client.health().getVersion(), attached.health().getVersion());
            assertEquals(client.getToken(), attached.getToken());
        }
    }

    @Test
    void aSilentServerTimesOut() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            OntolinkClient waiting = OntolinkClient.attach(URI.create("http://127.0.0.1:" + silent.getLocalPort()));
            waiting.setTimeout(Duration.ofMillis(200));
            Throwable cause = assertThrows(OntolinkException.class, () -> waiting.link("text")).getCause();
            assertTrue(cause instanceof SocketTimeoutException);
        }
    }
}
