using Microsoft.AspNetCore.Mvc;
using Refit;

namespace Shop;

public interface IStock
{
    [Get("/levels/{id}")]
    Task<int> Level(int id);
}

[Route("api/[controller]")]
public class ItemsController(IStock stock) : ControllerBase
{
    [HttpGet("{id:int}")]
    public async Task<IActionResult> Get(int id) => Ok(await stock.Level(id));
}
