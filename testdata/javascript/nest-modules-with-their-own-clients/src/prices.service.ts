import { HttpService } from "@nestjs/axios";
import { Injectable } from "@nestjs/common";

@Injectable()
export class PricesService {
  constructor(private readonly http: HttpService) {}

  list() {
    return this.http.axiosRef.get("http://prices:9000/");
  }
}
