package org.ontolink.client;

import java.util.Collections;
import java.util.Map;

/** One correspondence between a source entity and a target entity. */
public final class Cell {
    private String source;
    private String target;
    // The server leaves out fields that have these values.
    private double confidence = 1.0;
    private String relation = "=";
    private Map<String, Double> evidence = Collections.emptyMap();

    private Cell() {}

    /** Makes a correspondence; the relation is a symbol of the Alignment format, such as "=". */
    public Cell(String source, String target, double confidence, String relation) {
        this.source = source;
        this.target = target;
        this.confidence = confidence;
        this.relation = relation;
    }

    /** Returns a copy that carries these scores of earlier stages. */
    public Cell withEvidence(Map<String, Double> scores) {
        Cell copy = new Cell(source, target, confidence, relation);
        copy.evidence = scores;
        return copy;
    }

    public String getSource() {
        return source;
    }

    public String getTarget() {
        return target;
    }

    public double getConfidence() {
        return confidence;
    }

    public String getRelation() {
        return relation;
    }

    /** Returns the score that each stage gave, by the stage's name. */
    public Map<String, Double> getEvidence() {
        return Collections.unmodifiableMap(evidence);
    }

    @Override
    public String toString() {
        return source + " " + relation + " " + target + " (" + confidence + ")";
    }
}
