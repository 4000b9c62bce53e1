package org.ontolink.melt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import de.uni_mannheim.informatik.dws.melt.matching_base.ParameterConfigKeys;
import de.uni_mannheim.informatik.dws.melt.matching_base.external.cli.MatcherCLI;
import de.uni_mannheim.informatik.dws.melt.matching_base.external.http.MatcherHTTPCall;
import de.uni_mannheim.informatik.dws.melt.matching_base.typetransformer.TypeTransformerRegistry;
import de.uni_mannheim.informatik.dws.melt.matching_jena.MatcherPipelineYAAAJenaConstructor;
import de.uni_mannheim.informatik.dws.melt.matching_jena.TextExtractor;
import de.uni_mannheim.informatik.dws.melt.matching_ml.python.PythonServer;
import de.uni_mannheim.informatik.dws.melt.matching_ml.python.nlptransformers.TransformersFilter;
import de.uni_mannheim.informatik.dws.melt.matching_ml.python.nlptransformers.TransformersFineTuner;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.Alignment;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.AlignmentParser;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.Correspondence;
import de.uni_mannheim.informatik.dws.melt.yet_another_alignment_api.CorrespondenceRelation;
import java.io.File;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Properties;
import org.apache.jena.ontology.OntModel;
import org.apache.jena.vocabulary.RDFS;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ontolink.client.OntolinkClient;
import org.ontolink.client.OntolinkException;
import org.ontolink.melt.example.FineTom;

class MeltTest {
    private static final File SHOP = new File(System.getProperty("examples"), "shop.ttl");
    private static final File STORE = new File(System.getProperty("examples"), "store.rdf");
    private static final File REFERENCE = new File(System.getProperty("examples"), "reference.rdf");
    private static final String SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2";

    private static OntolinkClient client;
    private static Alignment expected;

    private final OntModel shop = FineTom.read(SHOP.getPath());
    private final OntModel store = FineTom.read(STORE.getPath());
    private final Ontolink ontolink = new Ontolink(OntolinkClient.attach(client.getUri()));

    @BeforeAll
    static void start() throws Exception {
        client = OntolinkClient.start();
        MatcherCLI command = new MatcherCLI() {
            @Override
            protected String getCommand() {
                return "ontolink match ${source} ${target}";
            }
        };
        expected = AlignmentParser.parse(command.match(url(SHOP), url(STORE), (URL) null, (URL) null));
        assertTrue(expected.size() > 10);
    }

    @AfterAll
    static void stop() {
        client.close();
    }

    private static void assertSamePairs(Alignment result) {
        assertEquals(new HashSet<>(expected), new HashSet<>(result));
    }

    private static URL url(File file) throws Exception {
        return file.toURI().toURL();
    }

    @Test
    void httpCallWorksInBothModesAndPassesParameters(@TempDir Path folder) throws Exception {
        File empty = Files.createFile(folder.resolve("empty.rdf")).toFile();
        Properties noClasses = new Properties();
        noClasses.setProperty(ParameterConfigKeys.MATCHING_CLASSES, "false");
        URL parameters = TypeTransformerRegistry.getTransformedObject(noClasses, URL.class);
        for (boolean sendContent : new boolean[] {true, false}) {
            MatcherHTTPCall call = new MatcherHTTPCall(client.getUri().resolve(sendContent ? "match" : "match?token=" + client.getToken()), sendContent);
            assertSamePairs(AlignmentParser.parse(call.match(url(SHOP), url(STORE), (URL) null, (URL) null)));
            Alignment properties = AlignmentParser.parse(call.match(url(SHOP), url(STORE), url(REFERENCE), parameters));
            assertFalse(properties.isEmpty());
            assertTrue(properties.stream().allMatch(c -> c.getEntityTwo().contains("#P")));
            assertThrows(Exception.class, () -> call.match(url(SHOP), url(empty), (URL) null, (URL) null));
        }
    }

    @Test
    void singleStagesEqualTheWholeMatcherAndUploadOnce() throws Exception {
        Alignment staged = new MatcherPipelineYAAAJenaConstructor(
                        ontolink.recallMatcher(),
                        ontolink.splitter(),
                        ontolink.proposer(),
                        ontolink.linkerFilter(),
                        ontolink.confidenceFilter(0.3),
                        ontolink.merger(),
                        ontolink.conflictFilter(),
                        ontolink.extractor())
                .match(shop, store, new Alignment(), new Properties());
        assertSamePairs(staged);
        assertSamePairs(ontolink.matcher().match(shop, store, new Alignment(), new Properties()));
        assertEquals(2, ontolink.uploads.count());
        for (Correspondence c : staged) {
            assertEquals(c.getConfidence(), c.getAdditionalConfidence(c.getConfidence() == 1 ? "RecallMatcher" : "LinkerScorer"));
        }
        shop.createClass("http://example.org/shop#FoldingBike");
        assertEquals(expected.size() + 1, ontolink.matcher().match(shop, store, new Alignment(), new Properties()).size());
    }

    @Test
    void confidencesFromAFileBecomeNumbers() throws Exception {
        Alignment filtered = ontolink.confidenceFilter(0).match(shop, store, expected, new Properties());
        assertTrue(filtered.stream().anyMatch(c -> c.getAdditionalConfidence("LinkerScorer") != null));
    }

    @Test
    void fineTomIsComposedAndTrained(@TempDir Path folder) throws Exception {
        assertTrue(FineTom.pipeline(ontolink).match(shop, store, new Alignment(), new Properties()).size() > 4);
        FineTuner tuner = ontolink.fineTuner(1.0);
        tuner.match(shop, store, AlignmentParser.parse(REFERENCE), new Properties());
        ServerStage tuned = tuner.train(folder, Collections.singletonMap("encoder", SMALL_MODEL));
        assertThrows(OntolinkException.class, () -> tuner.train(folder, Collections.emptyMap()));
        Alignment scored = tuned.match(shop, store, expected, new Properties());
        assertTrue(scored.stream().allMatch(c -> c.getAdditionalConfidence("ClassifierScorer") == c.getConfidence()));
    }

    @Test
    void unmodifiedTransformerClassesUseTheServer(@TempDir Path folder) throws Exception {
        PythonServer.setPort(client.getUri().getPort());
        PythonServer.setPythonCommandBackup("true");
        TextExtractor names = resource -> Collections.singleton(
                resource.hasProperty(RDFS.label) ? resource.getProperty(RDFS.label).getString() : resource.getLocalName());
        Alignment examples = AlignmentParser.parse(REFERENCE);
        examples.add("http://example.org/shop#Order", "http://example.org/store#C02", 1, CorrespondenceRelation.INCOMPAT);
        TransformersFineTuner tuner = new TransformersFineTuner(names, SMALL_MODEL, folder.toFile());
        tuner.match(shop, store, examples, new Properties());
        assertThrows(Exception.class, tuner::finetuneModel);
        tuner.addTrainingArgument("ontolink_token", client.getToken());
        tuner.finetuneModel();

        TransformersFilter filter = new TransformersFilter(names, folder.toString());
        filter.addTrainingArgument("ontolink_token", client.getToken());
        Alignment scored = filter.match(shop, store, examples, new Properties());
        for (Correspondence c : scored) {
            double score = c.getAdditionalConfidence(TransformersFilter.class);
            assertTrue(score > 0 && score < 1);
        }
        assertTrue(client.health().getModels().contains("classifier " + folder));
    }
}
