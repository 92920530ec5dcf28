package io.github.dlqgateway.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Sends letters again, as durable jobs.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class ReplayServiceGrpc {

  private ReplayServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "dlq.v1.ReplayService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse> getCreateReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "CreateReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse> getCreateReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse> getCreateReplayMethod;
    if ((getCreateReplayMethod = ReplayServiceGrpc.getCreateReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getCreateReplayMethod = ReplayServiceGrpc.getCreateReplayMethod) == null) {
          ReplayServiceGrpc.getCreateReplayMethod = getCreateReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "CreateReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("CreateReplay"))
              .build();
        }
      }
    }
    return getCreateReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse> getListReplaysMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListReplays",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse> getListReplaysMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest, io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse> getListReplaysMethod;
    if ((getListReplaysMethod = ReplayServiceGrpc.getListReplaysMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getListReplaysMethod = ReplayServiceGrpc.getListReplaysMethod) == null) {
          ReplayServiceGrpc.getListReplaysMethod = getListReplaysMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest, io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListReplays"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("ListReplays"))
              .build();
        }
      }
    }
    return getListReplaysMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse> getGetReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse> getGetReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse> getGetReplayMethod;
    if ((getGetReplayMethod = ReplayServiceGrpc.getGetReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getGetReplayMethod = ReplayServiceGrpc.getGetReplayMethod) == null) {
          ReplayServiceGrpc.getGetReplayMethod = getGetReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("GetReplay"))
              .build();
        }
      }
    }
    return getGetReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse> getListReplayItemsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListReplayItems",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse> getListReplayItemsMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest, io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse> getListReplayItemsMethod;
    if ((getListReplayItemsMethod = ReplayServiceGrpc.getListReplayItemsMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getListReplayItemsMethod = ReplayServiceGrpc.getListReplayItemsMethod) == null) {
          ReplayServiceGrpc.getListReplayItemsMethod = getListReplayItemsMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest, io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListReplayItems"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("ListReplayItems"))
              .build();
        }
      }
    }
    return getListReplayItemsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse> getPauseReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "PauseReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse> getPauseReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse> getPauseReplayMethod;
    if ((getPauseReplayMethod = ReplayServiceGrpc.getPauseReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getPauseReplayMethod = ReplayServiceGrpc.getPauseReplayMethod) == null) {
          ReplayServiceGrpc.getPauseReplayMethod = getPauseReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "PauseReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("PauseReplay"))
              .build();
        }
      }
    }
    return getPauseReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse> getResumeReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ResumeReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse> getResumeReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse> getResumeReplayMethod;
    if ((getResumeReplayMethod = ReplayServiceGrpc.getResumeReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getResumeReplayMethod = ReplayServiceGrpc.getResumeReplayMethod) == null) {
          ReplayServiceGrpc.getResumeReplayMethod = getResumeReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ResumeReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("ResumeReplay"))
              .build();
        }
      }
    }
    return getResumeReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse> getCancelReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "CancelReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse> getCancelReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse> getCancelReplayMethod;
    if ((getCancelReplayMethod = ReplayServiceGrpc.getCancelReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getCancelReplayMethod = ReplayServiceGrpc.getCancelReplayMethod) == null) {
          ReplayServiceGrpc.getCancelReplayMethod = getCancelReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "CancelReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("CancelReplay"))
              .build();
        }
      }
    }
    return getCancelReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse> getApproveReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ApproveReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse> getApproveReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse> getApproveReplayMethod;
    if ((getApproveReplayMethod = ReplayServiceGrpc.getApproveReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getApproveReplayMethod = ReplayServiceGrpc.getApproveReplayMethod) == null) {
          ReplayServiceGrpc.getApproveReplayMethod = getApproveReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ApproveReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("ApproveReplay"))
              .build();
        }
      }
    }
    return getApproveReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse> getRejectReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "RejectReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse> getRejectReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse> getRejectReplayMethod;
    if ((getRejectReplayMethod = ReplayServiceGrpc.getRejectReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getRejectReplayMethod = ReplayServiceGrpc.getRejectReplayMethod) == null) {
          ReplayServiceGrpc.getRejectReplayMethod = getRejectReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "RejectReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("RejectReplay"))
              .build();
        }
      }
    }
    return getRejectReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse> getUpdateReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "UpdateReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse> getUpdateReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse> getUpdateReplayMethod;
    if ((getUpdateReplayMethod = ReplayServiceGrpc.getUpdateReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getUpdateReplayMethod = ReplayServiceGrpc.getUpdateReplayMethod) == null) {
          ReplayServiceGrpc.getUpdateReplayMethod = getUpdateReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "UpdateReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("UpdateReplay"))
              .build();
        }
      }
    }
    return getUpdateReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse> getListAutoReplaysMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListAutoReplays",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse> getListAutoReplaysMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest, io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse> getListAutoReplaysMethod;
    if ((getListAutoReplaysMethod = ReplayServiceGrpc.getListAutoReplaysMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getListAutoReplaysMethod = ReplayServiceGrpc.getListAutoReplaysMethod) == null) {
          ReplayServiceGrpc.getListAutoReplaysMethod = getListAutoReplaysMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest, io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListAutoReplays"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("ListAutoReplays"))
              .build();
        }
      }
    }
    return getListAutoReplaysMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse> getPauseAutoReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "PauseAutoReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse> getPauseAutoReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse> getPauseAutoReplayMethod;
    if ((getPauseAutoReplayMethod = ReplayServiceGrpc.getPauseAutoReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getPauseAutoReplayMethod = ReplayServiceGrpc.getPauseAutoReplayMethod) == null) {
          ReplayServiceGrpc.getPauseAutoReplayMethod = getPauseAutoReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "PauseAutoReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("PauseAutoReplay"))
              .build();
        }
      }
    }
    return getPauseAutoReplayMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse> getResumeAutoReplayMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ResumeAutoReplay",
      requestType = io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest.class,
      responseType = io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest,
      io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse> getResumeAutoReplayMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse> getResumeAutoReplayMethod;
    if ((getResumeAutoReplayMethod = ReplayServiceGrpc.getResumeAutoReplayMethod) == null) {
      synchronized (ReplayServiceGrpc.class) {
        if ((getResumeAutoReplayMethod = ReplayServiceGrpc.getResumeAutoReplayMethod) == null) {
          ReplayServiceGrpc.getResumeAutoReplayMethod = getResumeAutoReplayMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest, io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ResumeAutoReplay"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse.getDefaultInstance()))
              .setSchemaDescriptor(new ReplayServiceMethodDescriptorSupplier("ResumeAutoReplay"))
              .build();
        }
      }
    }
    return getResumeAutoReplayMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static ReplayServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ReplayServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ReplayServiceStub>() {
        @java.lang.Override
        public ReplayServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ReplayServiceStub(channel, callOptions);
        }
      };
    return ReplayServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static ReplayServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ReplayServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ReplayServiceBlockingV2Stub>() {
        @java.lang.Override
        public ReplayServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ReplayServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return ReplayServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static ReplayServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ReplayServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ReplayServiceBlockingStub>() {
        @java.lang.Override
        public ReplayServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ReplayServiceBlockingStub(channel, callOptions);
        }
      };
    return ReplayServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static ReplayServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<ReplayServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<ReplayServiceFutureStub>() {
        @java.lang.Override
        public ReplayServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new ReplayServiceFutureStub(channel, callOptions);
        }
      };
    return ReplayServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Sends letters again, as durable jobs.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Freezes a selection of letters and starts sending it. With validate_only,
     * returns the plan and sends nothing.
     * </pre>
     */
    default void createReplay(io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getCreateReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lists replays, newest first.
     * </pre>
     */
    default void listReplays(io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListReplaysMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns a replay with its progress.
     * </pre>
     */
    default void getReplay(io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lists what became of each selected letter, in sending order.
     * </pre>
     */
    default void listReplayItems(io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListReplayItemsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Stops a replay after the batch under way.
     * </pre>
     */
    default void pauseReplay(io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getPauseReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Continues a paused replay, from the start of its canary if it has one.
     * </pre>
     */
    default void resumeReplay(io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getResumeReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Ends a replay. Letters not yet sent keep their state.
     * </pre>
     */
    default void cancelReplay(io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getCancelReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Starts a replay that awaits approval. Its creator cannot approve it.
     * </pre>
     */
    default void approveReplay(io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getApproveReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Cancels a replay that awaits approval.
     * </pre>
     */
    default void rejectReplay(io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getRejectReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Changes a replay's rate.
     * </pre>
     */
    default void updateReplay(io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getUpdateReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lists the auto_replay rules of a route, and where each stands.
     * </pre>
     */
    default void listAutoReplays(io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListAutoReplaysMethod(), responseObserver);
    }

    /**
     * <pre>
     * Keeps a rule from starting replays, and cancels the one it has under way.
     * </pre>
     */
    default void pauseAutoReplay(io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getPauseAutoReplayMethod(), responseObserver);
    }

    /**
     * <pre>
     * Starts a rule again that a person paused, or that stopped itself.
     * </pre>
     */
    default void resumeAutoReplay(io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getResumeAutoReplayMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service ReplayService.
   * <pre>
   * Sends letters again, as durable jobs.
   * </pre>
   */
  public static abstract class ReplayServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return ReplayServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service ReplayService.
   * <pre>
   * Sends letters again, as durable jobs.
   * </pre>
   */
  public static final class ReplayServiceStub
      extends io.grpc.stub.AbstractAsyncStub<ReplayServiceStub> {
    private ReplayServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ReplayServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ReplayServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Freezes a selection of letters and starts sending it. With validate_only,
     * returns the plan and sends nothing.
     * </pre>
     */
    public void createReplay(io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getCreateReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lists replays, newest first.
     * </pre>
     */
    public void listReplays(io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListReplaysMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns a replay with its progress.
     * </pre>
     */
    public void getReplay(io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lists what became of each selected letter, in sending order.
     * </pre>
     */
    public void listReplayItems(io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListReplayItemsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Stops a replay after the batch under way.
     * </pre>
     */
    public void pauseReplay(io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getPauseReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Continues a paused replay, from the start of its canary if it has one.
     * </pre>
     */
    public void resumeReplay(io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getResumeReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Ends a replay. Letters not yet sent keep their state.
     * </pre>
     */
    public void cancelReplay(io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getCancelReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Starts a replay that awaits approval. Its creator cannot approve it.
     * </pre>
     */
    public void approveReplay(io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getApproveReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Cancels a replay that awaits approval.
     * </pre>
     */
    public void rejectReplay(io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getRejectReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Changes a replay's rate.
     * </pre>
     */
    public void updateReplay(io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getUpdateReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lists the auto_replay rules of a route, and where each stands.
     * </pre>
     */
    public void listAutoReplays(io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListAutoReplaysMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Keeps a rule from starting replays, and cancels the one it has under way.
     * </pre>
     */
    public void pauseAutoReplay(io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getPauseAutoReplayMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Starts a rule again that a person paused, or that stopped itself.
     * </pre>
     */
    public void resumeAutoReplay(io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getResumeAutoReplayMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service ReplayService.
   * <pre>
   * Sends letters again, as durable jobs.
   * </pre>
   */
  public static final class ReplayServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<ReplayServiceBlockingV2Stub> {
    private ReplayServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ReplayServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ReplayServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Freezes a selection of letters and starts sending it. With validate_only,
     * returns the plan and sends nothing.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse createReplay(io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getCreateReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists replays, newest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse listReplays(io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListReplaysMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a replay with its progress.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse getReplay(io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists what became of each selected letter, in sending order.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse listReplayItems(io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListReplayItemsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops a replay after the batch under way.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse pauseReplay(io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getPauseReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Continues a paused replay, from the start of its canary if it has one.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse resumeReplay(io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getResumeReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends a replay. Letters not yet sent keep their state.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse cancelReplay(io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getCancelReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts a replay that awaits approval. Its creator cannot approve it.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse approveReplay(io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getApproveReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Cancels a replay that awaits approval.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse rejectReplay(io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getRejectReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Changes a replay's rate.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse updateReplay(io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getUpdateReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists the auto_replay rules of a route, and where each stands.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse listAutoReplays(io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListAutoReplaysMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Keeps a rule from starting replays, and cancels the one it has under way.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse pauseAutoReplay(io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getPauseAutoReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts a rule again that a person paused, or that stopped itself.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse resumeAutoReplay(io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getResumeAutoReplayMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service ReplayService.
   * <pre>
   * Sends letters again, as durable jobs.
   * </pre>
   */
  public static final class ReplayServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<ReplayServiceBlockingStub> {
    private ReplayServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ReplayServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ReplayServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Freezes a selection of letters and starts sending it. With validate_only,
     * returns the plan and sends nothing.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse createReplay(io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getCreateReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists replays, newest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse listReplays(io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListReplaysMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a replay with its progress.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse getReplay(io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists what became of each selected letter, in sending order.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse listReplayItems(io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListReplayItemsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stops a replay after the batch under way.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse pauseReplay(io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getPauseReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Continues a paused replay, from the start of its canary if it has one.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse resumeReplay(io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getResumeReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Ends a replay. Letters not yet sent keep their state.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse cancelReplay(io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getCancelReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts a replay that awaits approval. Its creator cannot approve it.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse approveReplay(io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getApproveReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Cancels a replay that awaits approval.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse rejectReplay(io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getRejectReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Changes a replay's rate.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse updateReplay(io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getUpdateReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists the auto_replay rules of a route, and where each stands.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse listAutoReplays(io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListAutoReplaysMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Keeps a rule from starting replays, and cancels the one it has under way.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse pauseAutoReplay(io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getPauseAutoReplayMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Starts a rule again that a person paused, or that stopped itself.
     * </pre>
     */
    public io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse resumeAutoReplay(io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getResumeAutoReplayMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service ReplayService.
   * <pre>
   * Sends letters again, as durable jobs.
   * </pre>
   */
  public static final class ReplayServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<ReplayServiceFutureStub> {
    private ReplayServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected ReplayServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new ReplayServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Freezes a selection of letters and starts sending it. With validate_only,
     * returns the plan and sends nothing.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse> createReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getCreateReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lists replays, newest first.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse> listReplays(
        io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListReplaysMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns a replay with its progress.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse> getReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lists what became of each selected letter, in sending order.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse> listReplayItems(
        io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListReplayItemsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Stops a replay after the batch under way.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse> pauseReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getPauseReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Continues a paused replay, from the start of its canary if it has one.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse> resumeReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getResumeReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Ends a replay. Letters not yet sent keep their state.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse> cancelReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getCancelReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Starts a replay that awaits approval. Its creator cannot approve it.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse> approveReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getApproveReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Cancels a replay that awaits approval.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse> rejectReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getRejectReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Changes a replay's rate.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse> updateReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getUpdateReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lists the auto_replay rules of a route, and where each stands.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse> listAutoReplays(
        io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListAutoReplaysMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Keeps a rule from starting replays, and cancels the one it has under way.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse> pauseAutoReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getPauseAutoReplayMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Starts a rule again that a person paused, or that stopped itself.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse> resumeAutoReplay(
        io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getResumeAutoReplayMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_CREATE_REPLAY = 0;
  private static final int METHODID_LIST_REPLAYS = 1;
  private static final int METHODID_GET_REPLAY = 2;
  private static final int METHODID_LIST_REPLAY_ITEMS = 3;
  private static final int METHODID_PAUSE_REPLAY = 4;
  private static final int METHODID_RESUME_REPLAY = 5;
  private static final int METHODID_CANCEL_REPLAY = 6;
  private static final int METHODID_APPROVE_REPLAY = 7;
  private static final int METHODID_REJECT_REPLAY = 8;
  private static final int METHODID_UPDATE_REPLAY = 9;
  private static final int METHODID_LIST_AUTO_REPLAYS = 10;
  private static final int METHODID_PAUSE_AUTO_REPLAY = 11;
  private static final int METHODID_RESUME_AUTO_REPLAY = 12;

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
        case METHODID_CREATE_REPLAY:
          serviceImpl.createReplay((io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse>) responseObserver);
          break;
        case METHODID_LIST_REPLAYS:
          serviceImpl.listReplays((io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse>) responseObserver);
          break;
        case METHODID_GET_REPLAY:
          serviceImpl.getReplay((io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse>) responseObserver);
          break;
        case METHODID_LIST_REPLAY_ITEMS:
          serviceImpl.listReplayItems((io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse>) responseObserver);
          break;
        case METHODID_PAUSE_REPLAY:
          serviceImpl.pauseReplay((io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse>) responseObserver);
          break;
        case METHODID_RESUME_REPLAY:
          serviceImpl.resumeReplay((io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse>) responseObserver);
          break;
        case METHODID_CANCEL_REPLAY:
          serviceImpl.cancelReplay((io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse>) responseObserver);
          break;
        case METHODID_APPROVE_REPLAY:
          serviceImpl.approveReplay((io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse>) responseObserver);
          break;
        case METHODID_REJECT_REPLAY:
          serviceImpl.rejectReplay((io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse>) responseObserver);
          break;
        case METHODID_UPDATE_REPLAY:
          serviceImpl.updateReplay((io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse>) responseObserver);
          break;
        case METHODID_LIST_AUTO_REPLAYS:
          serviceImpl.listAutoReplays((io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse>) responseObserver);
          break;
        case METHODID_PAUSE_AUTO_REPLAY:
          serviceImpl.pauseAutoReplay((io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse>) responseObserver);
          break;
        case METHODID_RESUME_AUTO_REPLAY:
          serviceImpl.resumeAutoReplay((io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse>) responseObserver);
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
          getCreateReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.CreateReplayResponse>(
                service, METHODID_CREATE_REPLAY)))
        .addMethod(
          getListReplaysMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.ListReplaysResponse>(
                service, METHODID_LIST_REPLAYS)))
        .addMethod(
          getGetReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.GetReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.GetReplayResponse>(
                service, METHODID_GET_REPLAY)))
        .addMethod(
          getListReplayItemsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.ListReplayItemsResponse>(
                service, METHODID_LIST_REPLAY_ITEMS)))
        .addMethod(
          getPauseReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.PauseReplayResponse>(
                service, METHODID_PAUSE_REPLAY)))
        .addMethod(
          getResumeReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.ResumeReplayResponse>(
                service, METHODID_RESUME_REPLAY)))
        .addMethod(
          getCancelReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.CancelReplayResponse>(
                service, METHODID_CANCEL_REPLAY)))
        .addMethod(
          getApproveReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.ApproveReplayResponse>(
                service, METHODID_APPROVE_REPLAY)))
        .addMethod(
          getRejectReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.RejectReplayResponse>(
                service, METHODID_REJECT_REPLAY)))
        .addMethod(
          getUpdateReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.UpdateReplayResponse>(
                service, METHODID_UPDATE_REPLAY)))
        .addMethod(
          getListAutoReplaysMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.ListAutoReplaysResponse>(
                service, METHODID_LIST_AUTO_REPLAYS)))
        .addMethod(
          getPauseAutoReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.PauseAutoReplayResponse>(
                service, METHODID_PAUSE_AUTO_REPLAY)))
        .addMethod(
          getResumeAutoReplayMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayRequest,
              io.github.dlqgateway.v1.ReplayServiceProto.ResumeAutoReplayResponse>(
                service, METHODID_RESUME_AUTO_REPLAY)))
        .build();
  }

  private static abstract class ReplayServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    ReplayServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return io.github.dlqgateway.v1.ReplayServiceProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("ReplayService");
    }
  }

  private static final class ReplayServiceFileDescriptorSupplier
      extends ReplayServiceBaseDescriptorSupplier {
    ReplayServiceFileDescriptorSupplier() {}
  }

  private static final class ReplayServiceMethodDescriptorSupplier
      extends ReplayServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    ReplayServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (ReplayServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new ReplayServiceFileDescriptorSupplier())
              .addMethod(getCreateReplayMethod())
              .addMethod(getListReplaysMethod())
              .addMethod(getGetReplayMethod())
              .addMethod(getListReplayItemsMethod())
              .addMethod(getPauseReplayMethod())
              .addMethod(getResumeReplayMethod())
              .addMethod(getCancelReplayMethod())
              .addMethod(getApproveReplayMethod())
              .addMethod(getRejectReplayMethod())
              .addMethod(getUpdateReplayMethod())
              .addMethod(getListAutoReplaysMethod())
              .addMethod(getPauseAutoReplayMethod())
              .addMethod(getResumeAutoReplayMethod())
              .build();
        }
      }
    }
    return result;
  }
}
