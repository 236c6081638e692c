FROM mcr.microsoft.com/dotnet/sdk:10.0
COPY . /src
RUN dotnet publish /src -o /app
WORKDIR /app
ENTRYPOINT ["dotnet", "App.dll"]
