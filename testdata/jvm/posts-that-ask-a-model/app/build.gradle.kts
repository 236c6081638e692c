plugins { id("org.springframework.boot") version "3.5.0" }
dependencies {
  implementation("org.springframework.boot:spring-boot-starter-web")
  implementation("org.apache.httpcomponents.client5:httpclient5")
}
