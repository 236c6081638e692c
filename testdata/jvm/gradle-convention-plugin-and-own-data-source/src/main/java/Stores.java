import com.zaxxer.hikari.HikariDataSource;
import org.springframework.boot.autoconfigure.jdbc.DataSourceProperties;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
public class Stores {
    @Bean
    @ConfigurationProperties("ledger.datasource")
    public DataSourceProperties properties() {
        return new DataSourceProperties();
    }

    @Bean
    public HikariDataSource source(DataSourceProperties properties) {
        return (HikariDataSource) properties.initializeDataSourceBuilder().build();
    }
}
