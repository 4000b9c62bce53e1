package org.ontolink.client;

import java.util.Collections;
import java.util.List;

/** A mention in a text, and the entity that it refers to. Offsets count chars, as {@link String#substring} does. */
public final class Link extends Answer {
    private int start;
    private int end;
    private List<RunnerUp> ranking = Collections.emptyList();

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

    @Override
    public List<RunnerUp> getRunnersUp() {
        return ranking.isEmpty() ? ranking : ranking.subList(1, ranking.size());
    }
}
