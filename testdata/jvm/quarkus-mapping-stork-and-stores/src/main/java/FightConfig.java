import io.smallrye.config.ConfigMapping;

@ConfigMapping(prefix = "fight")
public interface FightConfig {
    Hero hero();
    interface Hero {
        String baseUrl();
    }
}
