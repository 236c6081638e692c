package com.example;

import jakarta.ws.rs.*;
import java.time.temporal.ChronoUnit;
import org.eclipse.microprofile.faulttolerance.*;
import org.eclipse.microprofile.rest.client.inject.RestClient;

@Path("/prices")
public class Api {
    @RestClient
    Rates rates;

    @GET
    @Retry(maxRetries = 2, abortOn = ProcessingException.class)
    @Timeout(value = 40, unit = ChronoUnit.SECONDS)
    @Fallback(fallbackMethod = "none")
    public String prices() {
        return rates.today();
    }

    String none() {
        return "[]";
    }
}
