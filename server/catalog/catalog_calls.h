#pragma once

#include "server/call.h"
#include "server/catalog/catalog_area.h"
#include "sextant/v1/catalog.pb.h"

// The Catalog service.

namespace sextant::server {

void answer(CatalogArea&, const Call&, const v1::PutTableRequest&, v1::PutTableResponse&);
void answer(CatalogArea&, const Call&, const v1::GetTableRequest&, v1::GetTableResponse&);
void answer(CatalogArea&, const Call&, const v1::ListTablesRequest&, v1::ListTablesResponse&);
void answer(CatalogArea&, const Call&, const v1::DropTableRequest&, v1::DropTableResponse&);
void answer(CatalogArea&, const Call&, const v1::PutViewRequest&, v1::PutViewResponse&);
void answer(CatalogArea&, const Call&, const v1::GetViewRequest&, v1::GetViewResponse&);
void answer(CatalogArea&, const Call&, const v1::ListViewsRequest&, v1::ListViewsResponse&);
void answer(CatalogArea&, const Call&, const v1::DropViewRequest&, v1::DropViewResponse&);

void answer(CatalogArea&, const Call&, const v1::PutEngineCatalogRequest&,
            v1::PutEngineCatalogResponse&);
void answer(CatalogArea&, const Call&, const v1::ListEngineCatalogsRequest&,
            v1::ListEngineCatalogsResponse&);
void answer(CatalogArea&, const Call&, const v1::PutFunctionRequest&, v1::PutFunctionResponse&);
void answer(CatalogArea&, const Call&, const v1::GetFunctionRequest&, v1::GetFunctionResponse&);
void answer(CatalogArea&, const Call&, const v1::ListFunctionsRequest&, v1::ListFunctionsResponse&);
void answer(CatalogArea&, const Call&, const v1::DropFunctionRequest&, v1::DropFunctionResponse&);

}  // namespace sextant::server
