package com.example;

import jakarta.ws.rs.*;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

@Path("/rates")
@RegisterRestClient(configKey = "rates")
public interface Rates {
    @GET
    String today();
}
