import { Injectable } from "@nestjs/common";
import { HttpService } from "@nestjs/axios";
import { firstValueFrom } from "rxjs";
import { Module } from "@nestjs/common";
import { HttpModule } from "@nestjs/axios";
@Injectable()
export class A {
  constructor(private http: HttpService) {}
  go() {
    return firstValueFrom(this.http.get("http://x/a"));
  }
}
@Module({ imports: [HttpModule], providers: [A] })
export class M {}
