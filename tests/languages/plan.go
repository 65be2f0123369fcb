// Plans a query through the generated stubs: plan HOST:PORT SQL.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	sextant "sextant/v1"
)

func main() {
	connection, err := grpc.Dial(os.Args[1], grpc.WithInsecure())
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	plan, err := sextant.NewPlannerClient(connection).Plan(ctx, &sextant.PlanRequest{
		Query:    &sextant.PlanRequest_Sql{Sql: os.Args[2]},
		Settings: map[string]string{"segments": "4"},
	})
	if err != nil {
		fmt.Println("refused", uint32(status.Code(err)))
		return
	}
	fmt.Printf("rows %.0f\n", plan.Rows)
	for _, column := range plan.Result {
		fmt.Println("column", column.Name)
	}
	for _, fragment := range plan.Fragments {
		for _, node := range fragment.Nodes {
			if node.GetTableScan() != nil {
				fmt.Println("scans", fragment.Instances)
			}
		}
	}
}
