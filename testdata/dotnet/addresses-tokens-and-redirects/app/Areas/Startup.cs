namespace Areas;

public static class Startup
{
    public static void UsePages(this IApplicationBuilder app) => app.UseStaticFiles();
}
