package org.ontolink.client;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;

/** A text to link. If no mention is marked, the knowledge base's names are looked for in it. */
public final class Text {
    final String content;
    private final JsonArray mentions = new JsonArray();

    public Text(String content) {
        this.content = content;
    }

    /** Marks a mention. Offsets count chars, as {@link String#substring} does. */
    public Text mention(int start, int end) {
        JsonObject mention = new JsonObject();
        mention.addProperty("start", content.codePointCount(0, start));
        mention.addProperty("end", content.codePointCount(0, end));
        mentions.add(mention);
        return this;
    }

    JsonObject toJson() {
        JsonObject document = new JsonObject();
        document.addProperty("text", content);
        if (mentions.size() > 0) {
            document.add("mentions", mentions);
        }
        return document;
    }
}
