import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.client.ClientBuilder;

@Path("/fights")
public class Fights {
    @Inject FightConfig config;

    @GET
    public String hero() {
        return ClientBuilder.newClient().target(config.hero().baseUrl()).request().get(String.class);
    }
}
