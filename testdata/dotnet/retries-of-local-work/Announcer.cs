static class Announcer
{
    public static async Task Tell()
    {
        for (var left = 3; left > 0; left--)
        {
            try
            {
                await Registry.Sdk.Catalogue.Publish("agent");
                return;
            }
            catch (Exception)
            {
                await Task.Delay(2000);
            }
        }
    }
}
