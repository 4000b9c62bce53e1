package org.ontolink.client;

import com.google.gson.JsonArray;

/** Two texts for the classifier. */
public final class TextPair {
    private final String left;
    private final String right;

    public TextPair(String left, String right) {
        this.left = left;
        this.right = right;
    }

    JsonArray toJson() {
        JsonArray texts = new JsonArray();
        texts.add(left);
        texts.add(right);
        return texts;
    }
}
