package org.ontolink.client;

/** A candidate that came after the best. */
public final class RunnerUp {
    private String id;
    private String label;
    private double confidence;

    private RunnerUp() {}

    public String getEntity() {
        return id;
    }

    public String getLabel() {
        return label;
    }

    /** Returns the probability that this entity is right. */
    public double getConfidence() {
        return confidence;
    }
}
