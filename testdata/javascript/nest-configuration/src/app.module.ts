import { HttpModule } from "@nestjs/axios";
import { Module } from "@nestjs/common";
import { ConfigModule } from "@nestjs/config";
import * as Joi from "joi";
import configuration, { mail, prices } from "./configuration";
import { ShopController } from "./shop.controller";

@Module({
  imports: [
    ConfigModule.forRoot({
      load: [configuration, prices],
      validationSchema: Joi.object({ PRICE_TRIES: Joi.number().default(4), SEARCH_TRIES: Joi.number().default(6) }),
    }),
    ConfigModule.forFeature(mail),
    HttpModule,
  ],
  controllers: [ShopController],
})
export class AppModule {}
