import com.bigdata.rdf.sail.webapp.BigdataRDFServletContextListener;
import com.bigdata.rdf.sail.webapp.RESTServlet;
import java.net.InetSocketAddress;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;

/** Blazegraph's SPARQL servlet on loopback. Takes a port, and a time limit in milliseconds. */
public class BlazegraphServer {
  public static void main(String[] arguments) throws Exception {
    var context = new ServletContextHandler();
    context.setContextPath("/blazegraph");
    context.setMaxFormContentSize(50_000_000);
    context.setInitParameter("propertyFile", "store.properties");
    context.setInitParameter("namespace", "kb");
    context.setInitParameter("queryTimeout", arguments[1]);
    context.addEventListener(new BigdataRDFServletContextListener());
    context.addServlet(RESTServlet.class, "/sparql").setAsyncSupported(true);

    var server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
    server.setHandler(context);
    server.start();
  }
}
