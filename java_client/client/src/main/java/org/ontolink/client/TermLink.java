package org.ontolink.client;

import com.google.gson.annotations.SerializedName;
import java.util.List;

/** A term on its own, such as a cell of a table, and the entity that it refers to. */
public final class TermLink extends Answer {
    private int row;
    private String term;

    @SerializedName("runners_up")
    private List<RunnerUp> runnersUp;

    private TermLink() {}

    /** Returns the term's position in the input. The terms of a cell that was split share it. */
    public int getRow() {
        return row;
    }

    public String getTerm() {
        return term;
    }

    @Override
    public List<RunnerUp> getRunnersUp() {
        return runnersUp;
    }
}
