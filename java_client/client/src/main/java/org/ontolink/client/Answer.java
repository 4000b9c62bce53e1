package org.ontolink.client;

import com.google.gson.annotations.SerializedName;
import java.util.List;
import java.util.Optional;

/** The entity that a mention or a term refers to. */
public abstract class Answer {
    private String entity;

    @SerializedName("entity_label")
    private String label;

    private double confidence;
    private String relation;

    @SerializedName("best_guess")
    private String bestGuess;

    @SerializedName("best_guess_label")
    private String bestGuessLabel;

    Answer() {}

    /** Returns the entity's id, or nothing if no candidate reaches the threshold. */
    public Optional<String> getEntity() {
        return Optional.ofNullable(entity);
    }

    public Optional<String> getLabel() {
        return Optional.ofNullable(label);
    }

    /** Returns the id of the best candidate, where that is below the threshold. */
    public Optional<String> getBestGuess() {
        return Optional.ofNullable(bestGuess);
    }

    public Optional<String> getBestGuessLabel() {
        return Optional.ofNullable(bestGuessLabel);
    }

    /** Returns the probability that the entity, or else the best guess, is right; 0 if there is neither. */
    public double getConfidence() {
        return confidence;
    }

    /** Tells whether the entity is only the closest more general one. */
    public boolean isBroader() {
        return "broader".equals(relation);
    }

    /** Returns the next best candidates, if {@link LinkOptions#runnersUp} asked for them. */
    public abstract List<RunnerUp> getRunnersUp();
}
