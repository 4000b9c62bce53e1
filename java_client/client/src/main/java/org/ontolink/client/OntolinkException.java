package org.ontolink.client;

import java.io.IOException;

/** A request failed. The message is the server's own, if it gave one. */
public final class OntolinkException extends IOException {
    private static final long serialVersionUID = 1L;

    private final int status;

    OntolinkException(String message, int status, Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** Returns the HTTP status, or 0 if the server did not answer. */
    public int getStatus() {
        return status;
    }
}
