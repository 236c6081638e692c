await Installer.Unpack();
await Announcer.Tell();
