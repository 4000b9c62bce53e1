package org.ontolink.client;

import com.google.gson.annotations.SerializedName;
import java.util.Optional;

/** A mention in a text, and the entity that it refers to. Offsets count chars, as {@link String#substring} does. */
public final class Link {
    private int start;
    private int end;
    private String entity;

    @SerializedName("entity_label")
    private String label;

    private double confidence;

    private Link() {}

    /** The server counts code points, which differ from chars after an emoji or a rare ideograph. */
    void countCharsOf(String text) {
        start = text.offsetByCodePoints(0, start);
        end = text.offsetByCodePoints(0, end);
    }

    public int getStart() {
        return start;
    }

    public int getEnd() {
        return end;
    }

    /** Returns the entity's id, or nothing if no entity fits. */
    public Optional<String> getEntity() {
        return Optional.ofNullable(entity);
    }

    public Optional<String> getLabel() {
        return Optional.ofNullable(label);
    }

    /** Returns the probability that this answer is right. */
    public double getConfidence() {
        return confidence;
    }
}
