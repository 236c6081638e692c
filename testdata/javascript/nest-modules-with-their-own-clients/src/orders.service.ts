import { HttpService } from "@nestjs/axios";
import { Injectable } from "@nestjs/common";

@Injectable()
export class OrdersService {
  constructor(private readonly http: HttpService) {}

  list() {
    return this.http.axiosRef.get("http://orders:9000/");
  }
}
