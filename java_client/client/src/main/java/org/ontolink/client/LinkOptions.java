package org.ontolink.client;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The options of {@code ontolink link}. Each method returns this object, so that calls can be chained. */
public final class LinkOptions {
    private final Map<String, Object> fields = new HashMap<>();

    private LinkOptions with(String name, Object value) {
        fields.put(name, value);
        return this;
    }

    /** Names the knowledge base. This is needed if the server holds several. */
    public LinkOptions knowledgeBase(String name) {
        return with("kb", name);
    }

    /** Links only to these terms, given by id or label, and what is under them. */
    public LinkOptions branches(String... terms) {
        return with("branches", Arrays.asList(terms));
    }

    /** Links only to entities whose id begins with one of these. */
    public LinkOptions prefixes(String... prefixes) {
        return with("prefixes", Arrays.asList(prefixes));
    }

    /** Links only to entities of these kinds, such as "class". */
    public LinkOptions kinds(String... kinds) {
        return with("kinds", Arrays.asList(kinds));
    }

    /** Gives an entity below this confidence only as a best guess. */
    public LinkOptions threshold(double confidence) {
        return with("threshold", confidence);
    }

    /** Also lists this many of the next best candidates. */
    public LinkOptions runnersUp(int count) {
        return with("runners_up", count);
    }

    /** For terms only: cuts a cell that lists several at each of these characters. */
    public LinkOptions split(String characters) {
        return with("split", characters);
    }

    Map<String, Object> request(String name, Object inputs) {
        Map<String, Object> request = new HashMap<>(fields);
        request.put(name, inputs);
        return request;
    }
}
