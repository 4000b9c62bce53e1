package org.ontolink.melt;

import org.ontolink.client.OntolinkClient;
import org.ontolink.client.OntolinkException;

/**
 * Makes MELT components that share one server, and one upload of each ontology.
 *
 * <pre>{@code
 * try (Ontolink ontolink = Ontolink.start()) {
 *     Alignment result = ontolink.matcher().match(source, target, new Alignment(), new Properties());
 * }
 * }</pre>
 */
public final class Ontolink implements AutoCloseable {
    final OntolinkClient client;
    final Uploads uploads;

    /** Uses a client's server. Closing this closes the client. */
    public Ontolink(OntolinkClient client) {
        this.client = client;
        this.uploads = new Uploads(client);
    }

    /** Starts a local server, as {@link OntolinkClient#start} does. */
    public static Ontolink start(String... options) throws OntolinkException {
        return new Ontolink(OntolinkClient.start(options));
    }

    /** The whole default pipeline. An input alignment adds candidates. */
    public ServerStage matcher() {
        return new ServerStage(this, "match", true);
    }

    /** Adds each entity's most similar partners by name; only an unambiguous equal name gets 1. */
    public ServerStage recallMatcher() {
        return new ServerStage(this, "recall", true);
    }

    /** Fine-TOM's recall matcher: 1 for an equal name, 0.1 for overlapping words. */
    public ServerStage wordOverlapMatcher() {
        return new ServerStage(this, "word-overlap", true);
    }

    /**
     * Marks the pairs of confidence 1 with the additional confidence "SetAside", and drops their rivals. They stay in
     * the alignment, and the scoring filters pass over them until {@link #merger}.
     */
    public ServerStage splitter() {
        return new ServerStage(this, "split", false);
    }

    /** Adds the candidates that values, cross-references, meaning and matched neighbours suggest. */
    public ServerStage proposer() {
        return new ServerStage(this, "propose", true);
    }

    /** Sets each confidence to the linker's probability. It removes nothing. */
    public ServerStage linkerFilter() {
        return new ServerStage(this, "linker", true);
    }

    /** Sets each confidence to the ALBERT classifier's probability. It removes nothing. */
    public ServerStage albertFilter() {
        return new ServerStage(this, "classifier", true);
    }

    /** Keeps the pairs whose confidence is at least the threshold. */
    public ServerStage confidenceFilter(double threshold) {
        return new ServerStage(this, "confidence-filter", false).with("threshold", threshold);
    }

    /** Takes the {@link #splitter}'s mark off the certain pairs. */
    public ServerStage merger() {
        return new ServerStage(this, "merge", false);
    }

    /** Drops the weakest pair of each conflict with declared disjointness, domains and ranges. */
    public ServerStage conflictFilter() {
        return new ServerStage(this, "conflict-filter", true);
    }

    /** Keeps the one-to-one equivalences with the largest total confidence. */
    public ServerStage extractor() {
        return new ServerStage(this, "extract", false);
    }

    /** Fine-tunes the classifier on this share of each reference; the paper uses 0.2. */
    public FineTuner fineTuner(double fraction) {
        return new FineTuner(this, fraction);
    }

    @Override
    public void close() {
        client.close();
    }
}
