package org.ontolink.client;

import java.net.URI;
import java.nio.file.Paths;

/** What benchmarks/interfaces.py runs. Its arguments are a server's address and two files. */
public final class TimeMatch {
    private TimeMatch() {}

    public static void main(String[] arguments) throws Exception {
        OntolinkClient client = OntolinkClient.attach(URI.create(arguments[0]));
        System.out.println(client.match(Paths.get(arguments[1]), Paths.get(arguments[2])).size());
    }
}
