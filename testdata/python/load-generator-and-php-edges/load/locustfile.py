from locust import HttpUser, task


class Visitor(HttpUser):
    @task
    def browse(self):
        self.client.get("/")
