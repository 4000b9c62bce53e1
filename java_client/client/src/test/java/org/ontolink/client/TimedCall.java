package org.ontolink.client;

import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.stream.Collectors;

/** What benchmarks/interfaces.py runs. Its arguments are a server's address, a verb, and that verb's files. */
public final class TimedCall {
    private TimedCall() {}

    public static void main(String[] arguments) throws Exception {
        OntolinkClient client = OntolinkClient.attach(URI.create(arguments[0]));
        Path file = Paths.get(arguments[2]);
        if (arguments[1].equals("match")) {
            System.out.println(client.match(file, Paths.get(arguments[3])).size());
        } else if (arguments[1].equals("link")) {
            System.out.println(client.link(new String(Files.readAllBytes(file), StandardCharsets.UTF_8)).size());
        } else if (arguments[1].equals("terms")) {
            List<String> rows = Files.readAllLines(file);
            System.out.println(client.linkTerms(rows.subList(1, rows.size()), new LinkOptions()).size());
        } else {
            List<TextPair> pairs = Files.readAllLines(file).stream()
                    .map(line -> line.split("\t"))
                    .map(texts -> new TextPair(texts[0], texts[1]))
                    .collect(Collectors.toList());
            System.out.println(client.classify(pairs).length);
        }
    }
}
