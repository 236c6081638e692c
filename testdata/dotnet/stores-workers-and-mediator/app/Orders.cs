using MediatR;
using Microsoft.EntityFrameworkCore;

public record Order(int Id, bool Open);

public record ListOrders : IRequest<List<Order>>;

public class OrdersDb(DbContextOptions<OrdersDb> options) : DbContext(options)
{
    public DbSet<Order> Orders => Set<Order>();
}

public class ListOrdersHandler(OrdersDb db) : IRequestHandler<ListOrders, List<Order>>
{
    public Task<List<Order>> Handle(ListOrders request, CancellationToken token) =>
        db.Orders.Where(order => order.Open).ToListAsync(token);
}
