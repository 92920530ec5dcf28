package io.github.dlqgateway.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Shows and steers routes. A route is one consumer's failure path.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class RouteServiceGrpc {

  private RouteServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "dlq.v1.RouteService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest,
      io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse> getListRoutesMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListRoutes",
      requestType = io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest.class,
      responseType = io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest,
      io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse> getListRoutesMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest, io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse> getListRoutesMethod;
    if ((getListRoutesMethod = RouteServiceGrpc.getListRoutesMethod) == null) {
      synchronized (RouteServiceGrpc.class) {
        if ((getListRoutesMethod = RouteServiceGrpc.getListRoutesMethod) == null) {
          RouteServiceGrpc.getListRoutesMethod = getListRoutesMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest, io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListRoutes"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse.getDefaultInstance()))
              .setSchemaDescriptor(new RouteServiceMethodDescriptorSupplier("ListRoutes"))
              .build();
        }
      }
    }
    return getListRoutesMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest,
      io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse> getGetRouteMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetRoute",
      requestType = io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest.class,
      responseType = io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest,
      io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse> getGetRouteMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest, io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse> getGetRouteMethod;
    if ((getGetRouteMethod = RouteServiceGrpc.getGetRouteMethod) == null) {
      synchronized (RouteServiceGrpc.class) {
        if ((getGetRouteMethod = RouteServiceGrpc.getGetRouteMethod) == null) {
          RouteServiceGrpc.getGetRouteMethod = getGetRouteMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest, io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetRoute"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse.getDefaultInstance()))
              .setSchemaDescriptor(new RouteServiceMethodDescriptorSupplier("GetRoute"))
              .build();
        }
      }
    }
    return getGetRouteMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest,
      io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse> getGetSchemaMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetSchema",
      requestType = io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest.class,
      responseType = io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest,
      io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse> getGetSchemaMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest, io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse> getGetSchemaMethod;
    if ((getGetSchemaMethod = RouteServiceGrpc.getGetSchemaMethod) == null) {
      synchronized (RouteServiceGrpc.class) {
        if ((getGetSchemaMethod = RouteServiceGrpc.getGetSchemaMethod) == null) {
          RouteServiceGrpc.getGetSchemaMethod = getGetSchemaMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest, io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetSchema"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse.getDefaultInstance()))
              .setSchemaDescriptor(new RouteServiceMethodDescriptorSupplier("GetSchema"))
              .build();
        }
      }
    }
    return getGetSchemaMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest,
      io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse> getTestSchemaMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "TestSchema",
      requestType = io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest.class,
      responseType = io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest,
      io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse> getTestSchemaMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest, io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse> getTestSchemaMethod;
    if ((getTestSchemaMethod = RouteServiceGrpc.getTestSchemaMethod) == null) {
      synchronized (RouteServiceGrpc.class) {
        if ((getTestSchemaMethod = RouteServiceGrpc.getTestSchemaMethod) == null) {
          RouteServiceGrpc.getTestSchemaMethod = getTestSchemaMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest, io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "TestSchema"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse.getDefaultInstance()))
              .setSchemaDescriptor(new RouteServiceMethodDescriptorSupplier("TestSchema"))
              .build();
        }
      }
    }
    return getTestSchemaMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest,
      io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse> getGetActivityMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetActivity",
      requestType = io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest.class,
      responseType = io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest,
      io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse> getGetActivityMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest, io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse> getGetActivityMethod;
    if ((getGetActivityMethod = RouteServiceGrpc.getGetActivityMethod) == null) {
      synchronized (RouteServiceGrpc.class) {
        if ((getGetActivityMethod = RouteServiceGrpc.getGetActivityMethod) == null) {
          RouteServiceGrpc.getGetActivityMethod = getGetActivityMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest, io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetActivity"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse.getDefaultInstance()))
              .setSchemaDescriptor(new RouteServiceMethodDescriptorSupplier("GetActivity"))
              .build();
        }
      }
    }
    return getGetActivityMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest,
      io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse> getPauseRouteMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "PauseRoute",
      requestType = io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest.class,
      responseType = io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest,
      io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse> getPauseRouteMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest, io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse> getPauseRouteMethod;
    if ((getPauseRouteMethod = RouteServiceGrpc.getPauseRouteMethod) == null) {
      synchronized (RouteServiceGrpc.class) {
        if ((getPauseRouteMethod = RouteServiceGrpc.getPauseRouteMethod) == null) {
          RouteServiceGrpc.getPauseRouteMethod = getPauseRouteMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest, io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "PauseRoute"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse.getDefaultInstance()))
              .setSchemaDescriptor(new RouteServiceMethodDescriptorSupplier("PauseRoute"))
              .build();
        }
      }
    }
    return getPauseRouteMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest,
      io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse> getResumeRouteMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ResumeRoute",
      requestType = io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest.class,
      responseType = io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest,
      io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse> getResumeRouteMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest, io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse> getResumeRouteMethod;
    if ((getResumeRouteMethod = RouteServiceGrpc.getResumeRouteMethod) == null) {
      synchronized (RouteServiceGrpc.class) {
        if ((getResumeRouteMethod = RouteServiceGrpc.getResumeRouteMethod) == null) {
          RouteServiceGrpc.getResumeRouteMethod = getResumeRouteMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest, io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ResumeRoute"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse.getDefaultInstance()))
              .setSchemaDescriptor(new RouteServiceMethodDescriptorSupplier("ResumeRoute"))
              .build();
        }
      }
    }
    return getResumeRouteMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest,
      io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse> getCheckRouteMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "CheckRoute",
      requestType = io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest.class,
      responseType = io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest,
      io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse> getCheckRouteMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest, io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse> getCheckRouteMethod;
    if ((getCheckRouteMethod = RouteServiceGrpc.getCheckRouteMethod) == null) {
      synchronized (RouteServiceGrpc.class) {
        if ((getCheckRouteMethod = RouteServiceGrpc.getCheckRouteMethod) == null) {
          RouteServiceGrpc.getCheckRouteMethod = getCheckRouteMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest, io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "CheckRoute"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse.getDefaultInstance()))
              .setSchemaDescriptor(new RouteServiceMethodDescriptorSupplier("CheckRoute"))
              .build();
        }
      }
    }
    return getCheckRouteMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static RouteServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<RouteServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<RouteServiceStub>() {
        @java.lang.Override
        public RouteServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new RouteServiceStub(channel, callOptions);
        }
      };
    return RouteServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static RouteServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<RouteServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<RouteServiceBlockingV2Stub>() {
        @java.lang.Override
        public RouteServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new RouteServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return RouteServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static RouteServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<RouteServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<RouteServiceBlockingStub>() {
        @java.lang.Override
        public RouteServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new RouteServiceBlockingStub(channel, callOptions);
        }
      };
    return RouteServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static RouteServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<RouteServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<RouteServiceFutureStub>() {
        @java.lang.Override
        public RouteServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new RouteServiceFutureStub(channel, callOptions);
        }
      };
    return RouteServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Shows and steers routes. A route is one consumer's failure path.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Lists every route that the caller may see, by name.
     * </pre>
     */
    default void listRoutes(io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListRoutesMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns a route with its policy, health and counts.
     * </pre>
     */
    default void getRoute(io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetRouteMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns the schemas that a route checks payloads against.
     * </pre>
     */
    default void getSchema(io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetSchemaMethod(), responseObserver);
    }

    /**
     * <pre>
     * Says what a new schema would make of a route's letters and of its healthy
     * messages. It changes nothing.
     * </pre>
     */
    default void testSchema(io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getTestSchemaMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns failures over time.
     * </pre>
     */
    default void getActivity(io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetActivityMethod(), responseObserver);
    }

    /**
     * <pre>
     * Stops a route's retries and replays. It still takes in failures.
     * </pre>
     */
    default void pauseRoute(io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getPauseRouteMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lets a paused route send again.
     * </pre>
     */
    default void resumeRoute(io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getResumeRouteMethod(), responseObserver);
    }

    /**
     * <pre>
     * Reads the broker's settings and says what could lose messages. It consumes
     * nothing.
     * </pre>
     */
    default void checkRoute(io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getCheckRouteMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service RouteService.
   * <pre>
   * Shows and steers routes. A route is one consumer's failure path.
   * </pre>
   */
  public static abstract class RouteServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return RouteServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service RouteService.
   * <pre>
   * Shows and steers routes. A route is one consumer's failure path.
   * </pre>
   */
  public static final class RouteServiceStub
      extends io.grpc.stub.AbstractAsyncStub<RouteServiceStub> {
    private RouteServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected RouteServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new RouteServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists every route that the caller may see, by name.
     * </pre>
     */
    public void listRoutes(io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListRoutesMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns a route with its policy, health and counts.
     * </pre>
     */
    public void getRoute(io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetRouteMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns the schemas that a route checks payloads against.
     * </pre>
     */
    public void getSchema(io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetSchemaMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Says what a new schema would make of a route's letters and of its healthy
     * messages. It changes nothing.
     * </pre>
     */
    public void testSchema(io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getTestSchemaMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns failures over time.
     * </pre>
     */
    public void getActivity(io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetActivityMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Stops a route's retries and replays. It still takes in failures.
     * </pre>
     */
    public void pauseRoute(io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getPauseRouteMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lets a paused route send again.
     * </pre>
     */
    public void resumeRoute(io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getResumeRouteMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Reads the broker's settings and says what could lose messages. It consumes
     * nothing.
     * </pre>
     */
    public void checkRoute(io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getCheckRouteMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service RouteService.
   * <pre>
   * Shows and steers routes. A route is one consumer's failure path.
   * </pre>
   */
  public static final class RouteServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<RouteServiceBlockingV2Stub> {
    private RouteServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected RouteServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new RouteServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists every route that the caller may see, by name.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse listRoutes(io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListRoutesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a route with its policy, health and counts.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse getRoute(io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetRouteMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns the schemas that a route checks payloads against.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse getSchema(io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetSchemaMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says what a new schema would make of a route's letters and of its healthy
     * messages. It changes nothing.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse testSchema(io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getTestSchemaMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns failures over time.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse getActivity(io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetActivityMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops a route's retries and replays. It still takes in failures.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse pauseRoute(io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getPauseRouteMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lets a paused route send again.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse resumeRoute(io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getResumeRouteMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads the broker's settings and says what could lose messages. It consumes
     * nothing.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse checkRoute(io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getCheckRouteMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service RouteService.
   * <pre>
   * Shows and steers routes. A route is one consumer's failure path.
   * </pre>
   */
  public static final class RouteServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<RouteServiceBlockingStub> {
    private RouteServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected RouteServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new RouteServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists every route that the caller may see, by name.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse listRoutes(io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListRoutesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a route with its policy, health and counts.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse getRoute(io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetRouteMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns the schemas that a route checks payloads against.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse getSchema(io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetSchemaMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says what a new schema would make of a route's letters and of its healthy
     * messages. It changes nothing.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse testSchema(io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getTestSchemaMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns failures over time.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse getActivity(io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetActivityMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops a route's retries and replays. It still takes in failures.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse pauseRoute(io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getPauseRouteMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lets a paused route send again.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse resumeRoute(io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getResumeRouteMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reads the broker's settings and says what could lose messages. It consumes
     * nothing.
     * </pre>
     */
    public io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse checkRoute(io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getCheckRouteMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service RouteService.
   * <pre>
   * Shows and steers routes. A route is one consumer's failure path.
   * </pre>
   */
  public static final class RouteServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<RouteServiceFutureStub> {
    private RouteServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected RouteServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new RouteServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists every route that the caller may see, by name.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse> listRoutes(
        io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListRoutesMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns a route with its policy, health and counts.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse> getRoute(
        io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetRouteMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns the schemas that a route checks payloads against.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse> getSchema(
        io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetSchemaMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Says what a new schema would make of a route's letters and of its healthy
     * messages. It changes nothing.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse> testSchema(
        io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getTestSchemaMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns failures over time.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse> getActivity(
        io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetActivityMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Stops a route's retries and replays. It still takes in failures.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse> pauseRoute(
        io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getPauseRouteMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lets a paused route send again.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse> resumeRoute(
        io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getResumeRouteMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Reads the broker's settings and says what could lose messages. It consumes
     * nothing.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse> checkRoute(
        io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getCheckRouteMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_LIST_ROUTES = 0;
  private static final int METHODID_GET_ROUTE = 1;
  private static final int METHODID_GET_SCHEMA = 2;
  private static final int METHODID_TEST_SCHEMA = 3;
  private static final int METHODID_GET_ACTIVITY = 4;
  private static final int METHODID_PAUSE_ROUTE = 5;
  private static final int METHODID_RESUME_ROUTE = 6;
  private static final int METHODID_CHECK_ROUTE = 7;

  private static final class MethodHandlers<Req, Resp> implements
      io.grpc.stub.ServerCalls.UnaryMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ServerStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ClientStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.BidiStreamingMethod<Req, Resp> {
    private final AsyncService serviceImpl;
    private final int methodId;

    MethodHandlers(AsyncService serviceImpl, int methodId) {
      this.serviceImpl = serviceImpl;
      this.methodId = methodId;
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public void invoke(Req request, io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        case METHODID_LIST_ROUTES:
          serviceImpl.listRoutes((io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse>) responseObserver);
          break;
        case METHODID_GET_ROUTE:
          serviceImpl.getRoute((io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse>) responseObserver);
          break;
        case METHODID_GET_SCHEMA:
          serviceImpl.getSchema((io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse>) responseObserver);
          break;
        case METHODID_TEST_SCHEMA:
          serviceImpl.testSchema((io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse>) responseObserver);
          break;
        case METHODID_GET_ACTIVITY:
          serviceImpl.getActivity((io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse>) responseObserver);
          break;
        case METHODID_PAUSE_ROUTE:
          serviceImpl.pauseRoute((io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse>) responseObserver);
          break;
        case METHODID_RESUME_ROUTE:
          serviceImpl.resumeRoute((io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse>) responseObserver);
          break;
        case METHODID_CHECK_ROUTE:
          serviceImpl.checkRoute((io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse>) responseObserver);
          break;
        default:
          throw new AssertionError();
      }
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public io.grpc.stub.StreamObserver<Req> invoke(
        io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        default:
          throw new AssertionError();
      }
    }
  }

  public static final io.grpc.ServerServiceDefinition bindService(AsyncService service) {
    return io.grpc.ServerServiceDefinition.builder(getServiceDescriptor())
        .addMethod(
          getListRoutesMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.RouteServiceProto.ListRoutesRequest,
              io.github.dlqgateway.v1.RouteServiceProto.ListRoutesResponse>(
                service, METHODID_LIST_ROUTES)))
        .addMethod(
          getGetRouteMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.RouteServiceProto.GetRouteRequest,
              io.github.dlqgateway.v1.RouteServiceProto.GetRouteResponse>(
                service, METHODID_GET_ROUTE)))
        .addMethod(
          getGetSchemaMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.RouteServiceProto.GetSchemaRequest,
              io.github.dlqgateway.v1.RouteServiceProto.GetSchemaResponse>(
                service, METHODID_GET_SCHEMA)))
        .addMethod(
          getTestSchemaMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.RouteServiceProto.TestSchemaRequest,
              io.github.dlqgateway.v1.RouteServiceProto.TestSchemaResponse>(
                service, METHODID_TEST_SCHEMA)))
        .addMethod(
          getGetActivityMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.RouteServiceProto.GetActivityRequest,
              io.github.dlqgateway.v1.RouteServiceProto.GetActivityResponse>(
                service, METHODID_GET_ACTIVITY)))
        .addMethod(
          getPauseRouteMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.RouteServiceProto.PauseRouteRequest,
              io.github.dlqgateway.v1.RouteServiceProto.PauseRouteResponse>(
                service, METHODID_PAUSE_ROUTE)))
        .addMethod(
          getResumeRouteMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteRequest,
              io.github.dlqgateway.v1.RouteServiceProto.ResumeRouteResponse>(
                service, METHODID_RESUME_ROUTE)))
        .addMethod(
          getCheckRouteMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.RouteServiceProto.CheckRouteRequest,
              io.github.dlqgateway.v1.RouteServiceProto.CheckRouteResponse>(
                service, METHODID_CHECK_ROUTE)))
        .build();
  }

  private static abstract class RouteServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    RouteServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return io.github.dlqgateway.v1.RouteServiceProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("RouteService");
    }
  }

  private static final class RouteServiceFileDescriptorSupplier
      extends RouteServiceBaseDescriptorSupplier {
    RouteServiceFileDescriptorSupplier() {}
  }

  private static final class RouteServiceMethodDescriptorSupplier
      extends RouteServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    RouteServiceMethodDescriptorSupplier(java.lang.String methodName) {
      this.methodName = methodName;
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.MethodDescriptor getMethodDescriptor() {
      return getServiceDescriptor().findMethodByName(methodName);
    }
  }

  private static volatile io.grpc.ServiceDescriptor serviceDescriptor;

  public static io.grpc.ServiceDescriptor getServiceDescriptor() {
    io.grpc.ServiceDescriptor result = serviceDescriptor;
    if (result == null) {
      synchronized (RouteServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new RouteServiceFileDescriptorSupplier())
              .addMethod(getListRoutesMethod())
              .addMethod(getGetRouteMethod())
              .addMethod(getGetSchemaMethod())
              .addMethod(getTestSchemaMethod())
              .addMethod(getGetActivityMethod())
              .addMethod(getPauseRouteMethod())
              .addMethod(getResumeRouteMethod())
              .addMethod(getCheckRouteMethod())
              .build();
        }
      }
    }
    return result;
  }
}
