package org.ontolink.client;

import java.util.Collections;
import java.util.List;

/** What a running server says of itself. */
public final class Health {
    private String version;
    private List<String> models;

    private Health() {}

    public String getVersion() {
        return version;
    }

    /** Returns the models that are loaded. */
    public List<String> getModels() {
        return Collections.unmodifiableList(models);
    }
}
