dependencies {
    implementation("io.grpc:grpc-stub:1.68.0")
}
