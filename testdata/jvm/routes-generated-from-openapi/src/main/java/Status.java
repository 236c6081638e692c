import com.shop.generated.StatusApi;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class Status implements StatusApi {
    private final JdbcTemplate jdbc;

    Status(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public String getStatus() {
        return jdbc.queryForObject("select 1", String.class);
    }
}
