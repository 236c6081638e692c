static class Installer
{
    public static async Task Unpack()
    {
        for (var left = 3; left > 0; left--)
        {
            try
            {
                System.IO.Compression.ZipFile.ExtractToDirectory("agent.zip", OperatingSystem.IsLinux() ? "/opt" : "C:");
                return;
            }
            catch (Exception)
            {
                await Task.Delay(2000);
            }
        }
    }
}
