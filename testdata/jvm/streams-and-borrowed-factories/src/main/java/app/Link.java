package app;

import io.grpc.ManagedChannelBuilder;
import io.grpc.stub.StreamObserver;
import org.springframework.web.client.RestTemplate;

public class Link {
    public void follow(StreamObserver<Event> events) {
        var channel = ManagedChannelBuilder.forAddress("events.example.net", 443).build();
        EventsGrpc.newStub(channel).withCompression("gzip").exchange(events);
    }

    public void ask(Question question, StreamObserver<Answer> answers) {
        var channel = ManagedChannelBuilder.forAddress("answers.example.net", 443).build();
        AnswersGrpc.newStub(channel).ask(question, answers);
    }

    public void signIn(RestTemplate given) {
        new RestTemplate(given.getRequestFactory()).postForEntity("https://accounts.example.net/", "", String.class);
    }
}
