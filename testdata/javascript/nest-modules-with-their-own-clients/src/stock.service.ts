import { HttpService } from "@nestjs/axios";
import { Injectable } from "@nestjs/common";

@Injectable()
export class StockService {
  constructor(private readonly http: HttpService) {}

  list() {
    return this.http.axiosRef.get("http://stock:9000/");
  }
}
