import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.RDFXMLDocumentFormat;
import org.semanticweb.owlapi.formats.TurtleDocumentFormat;
import org.semanticweb.owlapi.io.FileDocumentSource;
import org.semanticweb.owlapi.io.RDFParserMetaData;
import org.semanticweb.owlapi.model.AxiomType;
import org.semanticweb.owlapi.model.OWLDocumentFormat;
import org.semanticweb.owlapi.model.OWLOntology;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;

/** Loads each file with the OWL API, as Protege does, and prints one fact on each line. */
public class ProfileCheck {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            OWLDocumentFormat format =
                file.endsWith(".ttl") ? new TurtleDocumentFormat() : new RDFXMLDocumentFormat();
            OWLOntology ontology = OWLManager.createOWLOntologyManager()
                .loadOntologyFromOntologyDocument(new FileDocumentSource(new File(file), format));
            new OWL2DLProfile().checkOntology(ontology).getViolations()
                .forEach(violation -> print(file, "problem", violation));
            ontology.getFormat().getOntologyLoaderMetaData().ifPresent(loading ->
                ((RDFParserMetaData) loading).getUnparsedTriples()
                    .forEach(triple -> print(file, "problem", "unparsed " + triple)));
            ontology.axioms(AxiomType.SUBCLASS_OF).forEach(axiom ->
                print(file, axiom.isAnnotated() ? "annotated" : "plain", axiom));
        }
    }

    private static void print(String file, String kind, Object fact) {
        System.out.println(file + "\t" + kind + "\t" + fact.toString().replaceAll("\\s", " "));
    }
}
