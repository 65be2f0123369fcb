// Plans a query through the generated stubs: Plan HOST:PORT SQL.

import io.grpc.ManagedChannelBuilder;
import io.grpc.StatusRuntimeException;
import java.util.concurrent.TimeUnit;
import sextant.v1.PlannerGrpc;
import sextant.v1.PlannerOuterClass.PlanRequest;

public class Plan {
  public static void main(String[] arguments) {
    var channel = ManagedChannelBuilder.forTarget(arguments[0]).usePlaintext().build();
    var planner = PlannerGrpc.newBlockingStub(channel).withDeadlineAfter(1, TimeUnit.MINUTES);
    var request = PlanRequest.newBuilder().setSql(arguments[1]).putSettings("segments", "4");
    try {
      var plan = planner.plan(request.build());
      System.out.println("rows " + Math.round(plan.getRows()));
      for (var column : plan.getResultList()) {
        System.out.println("column " + column.getName());
      }
      for (var fragment : plan.getFragmentsList()) {
        for (var node : fragment.getNodesList()) {
          if (node.hasTableScan()) System.out.println("scans " + fragment.getInstances());
        }
      }
    } catch (StatusRuntimeException error) {
      System.out.println("refused " + error.getStatus().getCode().value());
    } finally {
      channel.shutdownNow();
    }
  }
}
