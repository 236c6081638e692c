fn main() {
    // The folder is built into the binary, and cargo would not otherwise notice a new file in it.
    println!("cargo:rerun-if-changed=rules");
}
