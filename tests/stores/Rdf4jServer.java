import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import org.eclipse.rdf4j.model.Resource;
import org.eclipse.rdf4j.model.util.Values;
import org.eclipse.rdf4j.query.impl.SimpleDataset;
import org.eclipse.rdf4j.query.resultio.sparqljson.SPARQLResultsJSONWriter;
import org.eclipse.rdf4j.repository.RepositoryConnection;
import org.eclipse.rdf4j.repository.sail.SailRepository;
import org.eclipse.rdf4j.rio.RDFFormat;
import org.eclipse.rdf4j.sail.memory.MemoryStore;

/** RDF4J's engine on loopback, behind the part of its REST protocol that the tests use. */
public class Rdf4jServer {
  public static void main(String[] arguments) throws IOException {
    var repository = new SailRepository(new MemoryStore());
    repository.init();

    var address = new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0]));
    var server = HttpServer.create(address, 0);
    server.setExecutor(Executors.newCachedThreadPool());
    server.createContext("/repositories/films", exchange -> {
      try (var connection = repository.getConnection()) {
        answer(exchange, connection);
      } catch (RuntimeException failure) {
        reply(exchange, 500, failure.toString().getBytes(UTF_8));
      }
    });
    server.start();
  }

  static void answer(HttpExchange exchange, RepositoryConnection connection) throws IOException {
    if (exchange.getRequestHeaders().getFirst("Content-Type").contains("n-triples")) {
      var named = fields(exchange.getRequestURI().getRawQuery()).getOrDefault("graph", List.of());
      var graphs = named.stream().map(Values::iri).toArray(Resource[]::new);
      connection.add(exchange.getRequestBody(), RDFFormat.NTRIPLES, graphs);
      reply(exchange, 204, new byte[0]);
      return;
    }
    var form = fields(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    if (exchange.getRequestURI().getPath().endsWith("/statements")) {
      connection.prepareUpdate(form.get("update").get(0)).execute();
      reply(exchange, 204, new byte[0]);
      return;
    }
    var query = connection.prepareTupleQuery(form.get("query").get(0));
    if (form.containsKey("default-graph-uri")) {
      var dataset = new SimpleDataset();
      form.get("default-graph-uri").forEach(name -> dataset.addDefaultGraph(Values.iri(name)));
      form.get("named-graph-uri").forEach(name -> dataset.addNamedGraph(Values.iri(name)));
      query.setDataset(dataset);
    }
    var results = new ByteArrayOutputStream();
    query.evaluate(new SPARQLResultsJSONWriter(results));
    exchange.getResponseHeaders().set("Content-Type", "application/sparql-results+json");
    reply(exchange, 200, results.toByteArray());
  }

  static Map<String, List<String>> fields(String encoded) {
    var fields = new HashMap<String, List<String>>();
    for (var field : encoded.split("&")) {
      var halves = field.split("=", 2);
      var value = URLDecoder.decode(halves[halves.length - 1], UTF_8);
      fields.computeIfAbsent(halves[0], name -> new ArrayList<>()).add(value);
    }
    return fields;
  }

  static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
