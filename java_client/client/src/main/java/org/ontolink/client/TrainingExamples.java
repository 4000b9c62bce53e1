package org.ontolink.client;

import com.google.gson.JsonArray;

/** Labelled text pairs, gathered for {@link OntolinkClient#trainClassifier}. */
public final class TrainingExamples {
    final JsonArray rows = new JsonArray();

    /** Adds one pair. */
    public void add(TextPair pair, boolean isMatch) {
        JsonArray row = pair.toJson();
        row.add(isMatch);
        rows.add(row);
    }

    /** Adds all examples of another collection. */
    public void addAll(TrainingExamples other) {
        rows.addAll(other.rows);
    }

    public int size() {
        return rows.size();
    }
}
