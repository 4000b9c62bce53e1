package org.ontolink.client;

import com.google.gson.annotations.SerializedName;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** A request to run one stage on the server, and, with only its cells and those set aside, the reply. */
public final class StageCall {
    private String stage;
    private String source;
    private String target;
    private List<Cell> cells = Collections.emptyList();

    @SerializedName("set_aside")
    private List<Cell> setAside = Collections.emptyList();

    private Map<String, ?> parameters;
    private String model;

    private StageCall() {}

    /** Names the stage, such as "match" or "extract"; the server's OpenAPI document lists them. */
    public StageCall(String stage) {
        this.stage = stage;
    }

    /** Sets the graphs, by the ids that {@link OntolinkClient#upload} returned. */
    public StageCall graphs(String sourceId, String targetId) {
        source = sourceId;
        target = targetId;
        return this;
    }

    /** Sets the input, and the certain pairs that a splitter has set aside. */
    public StageCall alignment(List<Cell> input, List<Cell> certain) {
        cells = input;
        setAside = certain;
        return this;
    }

    /** Sets MELT's parameters and ontolink's own, such as "ontolink.threshold". */
    public StageCall parameters(Map<String, ?> values) {
        parameters = values;
        return this;
    }

    /** Sets a model folder or Hugging Face name; null means the default. */
    public StageCall model(String name) {
        model = name;
        return this;
    }

    public List<Cell> getCells() {
        return cells;
    }

    public List<Cell> getSetAside() {
        return setAside;
    }
}
