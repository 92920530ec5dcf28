package io.github.dlqgateway.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Alerts, approvals, the audit log, and who is calling.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class PlatformServiceGrpc {

  private PlatformServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "dlq.v1.PlatformService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse> getListAlertsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListAlerts",
      requestType = io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest.class,
      responseType = io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse> getListAlertsMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest, io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse> getListAlertsMethod;
    if ((getListAlertsMethod = PlatformServiceGrpc.getListAlertsMethod) == null) {
      synchronized (PlatformServiceGrpc.class) {
        if ((getListAlertsMethod = PlatformServiceGrpc.getListAlertsMethod) == null) {
          PlatformServiceGrpc.getListAlertsMethod = getListAlertsMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest, io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListAlerts"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PlatformServiceMethodDescriptorSupplier("ListAlerts"))
              .build();
        }
      }
    }
    return getListAlertsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse> getListApprovalsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListApprovals",
      requestType = io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest.class,
      responseType = io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse> getListApprovalsMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest, io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse> getListApprovalsMethod;
    if ((getListApprovalsMethod = PlatformServiceGrpc.getListApprovalsMethod) == null) {
      synchronized (PlatformServiceGrpc.class) {
        if ((getListApprovalsMethod = PlatformServiceGrpc.getListApprovalsMethod) == null) {
          PlatformServiceGrpc.getListApprovalsMethod = getListApprovalsMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest, io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListApprovals"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PlatformServiceMethodDescriptorSupplier("ListApprovals"))
              .build();
        }
      }
    }
    return getListApprovalsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse> getGetApprovalMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetApproval",
      requestType = io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest.class,
      responseType = io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse> getGetApprovalMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest, io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse> getGetApprovalMethod;
    if ((getGetApprovalMethod = PlatformServiceGrpc.getGetApprovalMethod) == null) {
      synchronized (PlatformServiceGrpc.class) {
        if ((getGetApprovalMethod = PlatformServiceGrpc.getGetApprovalMethod) == null) {
          PlatformServiceGrpc.getGetApprovalMethod = getGetApprovalMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest, io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetApproval"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PlatformServiceMethodDescriptorSupplier("GetApproval"))
              .build();
        }
      }
    }
    return getGetApprovalMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse> getApproveMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Approve",
      requestType = io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest.class,
      responseType = io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse> getApproveMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest, io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse> getApproveMethod;
    if ((getApproveMethod = PlatformServiceGrpc.getApproveMethod) == null) {
      synchronized (PlatformServiceGrpc.class) {
        if ((getApproveMethod = PlatformServiceGrpc.getApproveMethod) == null) {
          PlatformServiceGrpc.getApproveMethod = getApproveMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest, io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Approve"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PlatformServiceMethodDescriptorSupplier("Approve"))
              .build();
        }
      }
    }
    return getApproveMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse> getRejectMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Reject",
      requestType = io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest.class,
      responseType = io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse> getRejectMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest, io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse> getRejectMethod;
    if ((getRejectMethod = PlatformServiceGrpc.getRejectMethod) == null) {
      synchronized (PlatformServiceGrpc.class) {
        if ((getRejectMethod = PlatformServiceGrpc.getRejectMethod) == null) {
          PlatformServiceGrpc.getRejectMethod = getRejectMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest, io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Reject"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PlatformServiceMethodDescriptorSupplier("Reject"))
              .build();
        }
      }
    }
    return getRejectMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse> getListAuditEntriesMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListAuditEntries",
      requestType = io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest.class,
      responseType = io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse> getListAuditEntriesMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest, io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse> getListAuditEntriesMethod;
    if ((getListAuditEntriesMethod = PlatformServiceGrpc.getListAuditEntriesMethod) == null) {
      synchronized (PlatformServiceGrpc.class) {
        if ((getListAuditEntriesMethod = PlatformServiceGrpc.getListAuditEntriesMethod) == null) {
          PlatformServiceGrpc.getListAuditEntriesMethod = getListAuditEntriesMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest, io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListAuditEntries"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PlatformServiceMethodDescriptorSupplier("ListAuditEntries"))
              .build();
        }
      }
    }
    return getListAuditEntriesMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse> getGetEncryptionMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetEncryption",
      requestType = io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest.class,
      responseType = io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse> getGetEncryptionMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest, io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse> getGetEncryptionMethod;
    if ((getGetEncryptionMethod = PlatformServiceGrpc.getGetEncryptionMethod) == null) {
      synchronized (PlatformServiceGrpc.class) {
        if ((getGetEncryptionMethod = PlatformServiceGrpc.getGetEncryptionMethod) == null) {
          PlatformServiceGrpc.getGetEncryptionMethod = getGetEncryptionMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest, io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetEncryption"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PlatformServiceMethodDescriptorSupplier("GetEncryption"))
              .build();
        }
      }
    }
    return getGetEncryptionMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse> getGetCallerMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetCaller",
      requestType = io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest.class,
      responseType = io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest,
      io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse> getGetCallerMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest, io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse> getGetCallerMethod;
    if ((getGetCallerMethod = PlatformServiceGrpc.getGetCallerMethod) == null) {
      synchronized (PlatformServiceGrpc.class) {
        if ((getGetCallerMethod = PlatformServiceGrpc.getGetCallerMethod) == null) {
          PlatformServiceGrpc.getGetCallerMethod = getGetCallerMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest, io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetCaller"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse.getDefaultInstance()))
              .setSchemaDescriptor(new PlatformServiceMethodDescriptorSupplier("GetCaller"))
              .build();
        }
      }
    }
    return getGetCallerMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static PlatformServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<PlatformServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<PlatformServiceStub>() {
        @java.lang.Override
        public PlatformServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new PlatformServiceStub(channel, callOptions);
        }
      };
    return PlatformServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static PlatformServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<PlatformServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<PlatformServiceBlockingV2Stub>() {
        @java.lang.Override
        public PlatformServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new PlatformServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return PlatformServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static PlatformServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<PlatformServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<PlatformServiceBlockingStub>() {
        @java.lang.Override
        public PlatformServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new PlatformServiceBlockingStub(channel, callOptions);
        }
      };
    return PlatformServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static PlatformServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<PlatformServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<PlatformServiceFutureStub>() {
        @java.lang.Override
        public PlatformServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new PlatformServiceFutureStub(channel, callOptions);
        }
      };
    return PlatformServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Alerts, approvals, the audit log, and who is calling.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Lists the alerts that are firing, oldest first.
     * </pre>
     */
    default void listAlerts(io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListAlertsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lists requests for approval, newest first.
     * </pre>
     */
    default void listApprovals(io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListApprovalsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns a request for approval.
     * </pre>
     */
    default void getApproval(io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetApprovalMethod(), responseObserver);
    }

    /**
     * <pre>
     * Approves a request and carries it out. The caller needs the role of the held
     * call, and must not be the requester.
     * </pre>
     */
    default void approve(io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getApproveMethod(), responseObserver);
    }

    /**
     * <pre>
     * Ends a request and changes no letter. The caller needs the role of the held call.
     * </pre>
     */
    default void reject(io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getRejectMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lists who did what, newest first.
     * </pre>
     */
    default void listAuditEntries(io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListAuditEntriesMethod(), responseObserver);
    }

    /**
     * <pre>
     * Says which encryption keys the store needs, and how far a change of key is.
     * </pre>
     */
    default void getEncryption(io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetEncryptionMethod(), responseObserver);
    }

    /**
     * <pre>
     * Says who the gateway takes the caller to be.
     * </pre>
     */
    default void getCaller(io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetCallerMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service PlatformService.
   * <pre>
   * Alerts, approvals, the audit log, and who is calling.
   * </pre>
   */
  public static abstract class PlatformServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return PlatformServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service PlatformService.
   * <pre>
   * Alerts, approvals, the audit log, and who is calling.
   * </pre>
   */
  public static final class PlatformServiceStub
      extends io.grpc.stub.AbstractAsyncStub<PlatformServiceStub> {
    private PlatformServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected PlatformServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new PlatformServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists the alerts that are firing, oldest first.
     * </pre>
     */
    public void listAlerts(io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListAlertsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lists requests for approval, newest first.
     * </pre>
     */
    public void listApprovals(io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListApprovalsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns a request for approval.
     * </pre>
     */
    public void getApproval(io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetApprovalMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Approves a request and carries it out. The caller needs the role of the held
     * call, and must not be the requester.
     * </pre>
     */
    public void approve(io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getApproveMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Ends a request and changes no letter. The caller needs the role of the held call.
     * </pre>
     */
    public void reject(io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getRejectMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lists who did what, newest first.
     * </pre>
     */
    public void listAuditEntries(io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListAuditEntriesMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Says which encryption keys the store needs, and how far a change of key is.
     * </pre>
     */
    public void getEncryption(io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetEncryptionMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Says who the gateway takes the caller to be.
     * </pre>
     */
    public void getCaller(io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetCallerMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service PlatformService.
   * <pre>
   * Alerts, approvals, the audit log, and who is calling.
   * </pre>
   */
  public static final class PlatformServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<PlatformServiceBlockingV2Stub> {
    private PlatformServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected PlatformServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new PlatformServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists the alerts that are firing, oldest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse listAlerts(io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListAlertsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists requests for approval, newest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse listApprovals(io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListApprovalsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a request for approval.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse getApproval(io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetApprovalMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Approves a request and carries it out. The caller needs the role of the held
     * call, and must not be the requester.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse approve(io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getApproveMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends a request and changes no letter. The caller needs the role of the held call.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse reject(io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getRejectMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists who did what, newest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse listAuditEntries(io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListAuditEntriesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says which encryption keys the store needs, and how far a change of key is.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse getEncryption(io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetEncryptionMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says who the gateway takes the caller to be.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse getCaller(io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetCallerMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service PlatformService.
   * <pre>
   * Alerts, approvals, the audit log, and who is calling.
   * </pre>
   */
  public static final class PlatformServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<PlatformServiceBlockingStub> {
    private PlatformServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected PlatformServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new PlatformServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists the alerts that are firing, oldest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse listAlerts(io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListAlertsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists requests for approval, newest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse listApprovals(io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListApprovalsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a request for approval.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse getApproval(io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetApprovalMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Approves a request and carries it out. The caller needs the role of the held
     * call, and must not be the requester.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse approve(io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getApproveMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends a request and changes no letter. The caller needs the role of the held call.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse reject(io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getRejectMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists who did what, newest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse listAuditEntries(io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListAuditEntriesMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says which encryption keys the store needs, and how far a change of key is.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse getEncryption(io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetEncryptionMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says who the gateway takes the caller to be.
     * </pre>
     */
    public io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse getCaller(io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetCallerMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service PlatformService.
   * <pre>
   * Alerts, approvals, the audit log, and who is calling.
   * </pre>
   */
  public static final class PlatformServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<PlatformServiceFutureStub> {
    private PlatformServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected PlatformServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new PlatformServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists the alerts that are firing, oldest first.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse> listAlerts(
        io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListAlertsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lists requests for approval, newest first.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse> listApprovals(
        io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListApprovalsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns a request for approval.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse> getApproval(
        io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetApprovalMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Approves a request and carries it out. The caller needs the role of the held
     * call, and must not be the requester.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse> approve(
        io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getApproveMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Ends a request and changes no letter. The caller needs the role of the held call.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse> reject(
        io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getRejectMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lists who did what, newest first.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse> listAuditEntries(
        io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListAuditEntriesMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Says which encryption keys the store needs, and how far a change of key is.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse> getEncryption(
        io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetEncryptionMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Says who the gateway takes the caller to be.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse> getCaller(
        io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetCallerMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_LIST_ALERTS = 0;
  private static final int METHODID_LIST_APPROVALS = 1;
  private static final int METHODID_GET_APPROVAL = 2;
  private static final int METHODID_APPROVE = 3;
  private static final int METHODID_REJECT = 4;
  private static final int METHODID_LIST_AUDIT_ENTRIES = 5;
  private static final int METHODID_GET_ENCRYPTION = 6;
  private static final int METHODID_GET_CALLER = 7;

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
        case METHODID_LIST_ALERTS:
          serviceImpl.listAlerts((io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse>) responseObserver);
          break;
        case METHODID_LIST_APPROVALS:
          serviceImpl.listApprovals((io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse>) responseObserver);
          break;
        case METHODID_GET_APPROVAL:
          serviceImpl.getApproval((io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse>) responseObserver);
          break;
        case METHODID_APPROVE:
          serviceImpl.approve((io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse>) responseObserver);
          break;
        case METHODID_REJECT:
          serviceImpl.reject((io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse>) responseObserver);
          break;
        case METHODID_LIST_AUDIT_ENTRIES:
          serviceImpl.listAuditEntries((io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse>) responseObserver);
          break;
        case METHODID_GET_ENCRYPTION:
          serviceImpl.getEncryption((io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse>) responseObserver);
          break;
        case METHODID_GET_CALLER:
          serviceImpl.getCaller((io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse>) responseObserver);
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
          getListAlertsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsRequest,
              io.github.dlqgateway.v1.PlatformServiceProto.ListAlertsResponse>(
                service, METHODID_LIST_ALERTS)))
        .addMethod(
          getListApprovalsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsRequest,
              io.github.dlqgateway.v1.PlatformServiceProto.ListApprovalsResponse>(
                service, METHODID_LIST_APPROVALS)))
        .addMethod(
          getGetApprovalMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalRequest,
              io.github.dlqgateway.v1.PlatformServiceProto.GetApprovalResponse>(
                service, METHODID_GET_APPROVAL)))
        .addMethod(
          getApproveMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.PlatformServiceProto.ApproveRequest,
              io.github.dlqgateway.v1.PlatformServiceProto.ApproveResponse>(
                service, METHODID_APPROVE)))
        .addMethod(
          getRejectMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.PlatformServiceProto.RejectRequest,
              io.github.dlqgateway.v1.PlatformServiceProto.RejectResponse>(
                service, METHODID_REJECT)))
        .addMethod(
          getListAuditEntriesMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesRequest,
              io.github.dlqgateway.v1.PlatformServiceProto.ListAuditEntriesResponse>(
                service, METHODID_LIST_AUDIT_ENTRIES)))
        .addMethod(
          getGetEncryptionMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionRequest,
              io.github.dlqgateway.v1.PlatformServiceProto.GetEncryptionResponse>(
                service, METHODID_GET_ENCRYPTION)))
        .addMethod(
          getGetCallerMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.PlatformServiceProto.GetCallerRequest,
              io.github.dlqgateway.v1.PlatformServiceProto.GetCallerResponse>(
                service, METHODID_GET_CALLER)))
        .build();
  }

  private static abstract class PlatformServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    PlatformServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return io.github.dlqgateway.v1.PlatformServiceProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("PlatformService");
    }
  }

  private static final class PlatformServiceFileDescriptorSupplier
      extends PlatformServiceBaseDescriptorSupplier {
    PlatformServiceFileDescriptorSupplier() {}
  }

  private static final class PlatformServiceMethodDescriptorSupplier
      extends PlatformServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    PlatformServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (PlatformServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new PlatformServiceFileDescriptorSupplier())
              .addMethod(getListAlertsMethod())
              .addMethod(getListApprovalsMethod())
              .addMethod(getGetApprovalMethod())
              .addMethod(getApproveMethod())
              .addMethod(getRejectMethod())
              .addMethod(getListAuditEntriesMethod())
              .addMethod(getGetEncryptionMethod())
              .addMethod(getGetCallerMethod())
              .build();
        }
      }
    }
    return result;
  }
}
