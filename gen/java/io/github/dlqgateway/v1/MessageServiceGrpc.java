package io.github.dlqgateway.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * What producers and consumers call. A consumer with its own broker client
 * reports, screens and completes. One without publishes, receives and acks.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class MessageServiceGrpc {

  private MessageServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "dlq.v1.MessageService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest,
      io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse> getReportFailureMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ReportFailure",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest,
      io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse> getReportFailureMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest, io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse> getReportFailureMethod;
    if ((getReportFailureMethod = MessageServiceGrpc.getReportFailureMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getReportFailureMethod = MessageServiceGrpc.getReportFailureMethod) == null) {
          MessageServiceGrpc.getReportFailureMethod = getReportFailureMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest, io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ReportFailure"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("ReportFailure"))
              .build();
        }
      }
    }
    return getReportFailureMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest,
      io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse> getBatchReportFailuresMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "BatchReportFailures",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest,
      io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse> getBatchReportFailuresMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest, io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse> getBatchReportFailuresMethod;
    if ((getBatchReportFailuresMethod = MessageServiceGrpc.getBatchReportFailuresMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getBatchReportFailuresMethod = MessageServiceGrpc.getBatchReportFailuresMethod) == null) {
          MessageServiceGrpc.getBatchReportFailuresMethod = getBatchReportFailuresMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest, io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "BatchReportFailures"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("BatchReportFailures"))
              .build();
        }
      }
    }
    return getBatchReportFailuresMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest,
      io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse> getScreenMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Screen",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest,
      io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse> getScreenMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest, io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse> getScreenMethod;
    if ((getScreenMethod = MessageServiceGrpc.getScreenMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getScreenMethod = MessageServiceGrpc.getScreenMethod) == null) {
          MessageServiceGrpc.getScreenMethod = getScreenMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest, io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Screen"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("Screen"))
              .build();
        }
      }
    }
    return getScreenMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest,
      io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse> getCompleteMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Complete",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest,
      io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse> getCompleteMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest, io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse> getCompleteMethod;
    if ((getCompleteMethod = MessageServiceGrpc.getCompleteMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getCompleteMethod = MessageServiceGrpc.getCompleteMethod) == null) {
          MessageServiceGrpc.getCompleteMethod = getCompleteMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest, io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Complete"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("Complete"))
              .build();
        }
      }
    }
    return getCompleteMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.PublishRequest,
      io.github.dlqgateway.v1.MessageServiceProto.PublishResponse> getPublishMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Publish",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.PublishRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.PublishResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.PublishRequest,
      io.github.dlqgateway.v1.MessageServiceProto.PublishResponse> getPublishMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.PublishRequest, io.github.dlqgateway.v1.MessageServiceProto.PublishResponse> getPublishMethod;
    if ((getPublishMethod = MessageServiceGrpc.getPublishMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getPublishMethod = MessageServiceGrpc.getPublishMethod) == null) {
          MessageServiceGrpc.getPublishMethod = getPublishMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.PublishRequest, io.github.dlqgateway.v1.MessageServiceProto.PublishResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Publish"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.PublishRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.PublishResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("Publish"))
              .build();
        }
      }
    }
    return getPublishMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest,
      io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse> getReceiveMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Receive",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest,
      io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse> getReceiveMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest, io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse> getReceiveMethod;
    if ((getReceiveMethod = MessageServiceGrpc.getReceiveMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getReceiveMethod = MessageServiceGrpc.getReceiveMethod) == null) {
          MessageServiceGrpc.getReceiveMethod = getReceiveMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest, io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Receive"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("Receive"))
              .build();
        }
      }
    }
    return getReceiveMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.AckRequest,
      io.github.dlqgateway.v1.MessageServiceProto.AckResponse> getAckMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Ack",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.AckRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.AckResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.AckRequest,
      io.github.dlqgateway.v1.MessageServiceProto.AckResponse> getAckMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.AckRequest, io.github.dlqgateway.v1.MessageServiceProto.AckResponse> getAckMethod;
    if ((getAckMethod = MessageServiceGrpc.getAckMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getAckMethod = MessageServiceGrpc.getAckMethod) == null) {
          MessageServiceGrpc.getAckMethod = getAckMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.AckRequest, io.github.dlqgateway.v1.MessageServiceProto.AckResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Ack"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.AckRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.AckResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("Ack"))
              .build();
        }
      }
    }
    return getAckMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.NackRequest,
      io.github.dlqgateway.v1.MessageServiceProto.NackResponse> getNackMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Nack",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.NackRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.NackResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.NackRequest,
      io.github.dlqgateway.v1.MessageServiceProto.NackResponse> getNackMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.NackRequest, io.github.dlqgateway.v1.MessageServiceProto.NackResponse> getNackMethod;
    if ((getNackMethod = MessageServiceGrpc.getNackMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getNackMethod = MessageServiceGrpc.getNackMethod) == null) {
          MessageServiceGrpc.getNackMethod = getNackMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.NackRequest, io.github.dlqgateway.v1.MessageServiceProto.NackResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Nack"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.NackRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.NackResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("Nack"))
              .build();
        }
      }
    }
    return getNackMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest,
      io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse> getExtendMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Extend",
      requestType = io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest.class,
      responseType = io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest,
      io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse> getExtendMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest, io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse> getExtendMethod;
    if ((getExtendMethod = MessageServiceGrpc.getExtendMethod) == null) {
      synchronized (MessageServiceGrpc.class) {
        if ((getExtendMethod = MessageServiceGrpc.getExtendMethod) == null) {
          MessageServiceGrpc.getExtendMethod = getExtendMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest, io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Extend"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse.getDefaultInstance()))
              .setSchemaDescriptor(new MessageServiceMethodDescriptorSupplier("Extend"))
              .build();
        }
      }
    }
    return getExtendMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static MessageServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<MessageServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<MessageServiceStub>() {
        @java.lang.Override
        public MessageServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new MessageServiceStub(channel, callOptions);
        }
      };
    return MessageServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static MessageServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<MessageServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<MessageServiceBlockingV2Stub>() {
        @java.lang.Override
        public MessageServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new MessageServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return MessageServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static MessageServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<MessageServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<MessageServiceBlockingStub>() {
        @java.lang.Override
        public MessageServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new MessageServiceBlockingStub(channel, callOptions);
        }
      };
    return MessageServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static MessageServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<MessageServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<MessageServiceFutureStub>() {
        @java.lang.Override
        public MessageServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new MessageServiceFutureStub(channel, callOptions);
        }
      };
    return MessageServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * What producers and consumers call. A consumer with its own broker client
   * reports, screens and completes. One without publishes, receives and acks.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Reports that a handler failed, and says what to do with the message.
     * </pre>
     */
    default void reportFailure(io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getReportFailureMethod(), responseObserver);
    }

    /**
     * <pre>
     * Reports several failures. Each has its own verdict and status.
     * </pre>
     */
    default void batchReportFailures(io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getBatchReportFailuresMethod(), responseObserver);
    }

    /**
     * <pre>
     * Says whether a handler should see each message. Invalid messages are
     * dead-lettered, and those behind a failed message of their key are parked.
     * </pre>
     */
    default void screen(io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getScreenMethod(), responseObserver);
    }

    /**
     * <pre>
     * Records that messages were handled, which resolves their letters.
     * </pre>
     */
    default void complete(io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getCompleteMethod(), responseObserver);
    }

    /**
     * <pre>
     * Sends messages to the route's source. Invalid ones are dead-lettered instead.
     * </pre>
     */
    default void publish(io.github.dlqgateway.v1.MessageServiceProto.PublishRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.PublishResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getPublishMethod(), responseObserver);
    }

    /**
     * <pre>
     * Leases screened messages from the route's source. The broker keeps each one
     * until it is settled. An expired lease counts as a TIMEOUT failure.
     * </pre>
     */
    default void receive(io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getReceiveMethod(), responseObserver);
    }

    /**
     * <pre>
     * Settles deliveries as handled.
     * </pre>
     */
    default void ack(io.github.dlqgateway.v1.MessageServiceProto.AckRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.AckResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getAckMethod(), responseObserver);
    }

    /**
     * <pre>
     * Settles a delivery as failed.
     * </pre>
     */
    default void nack(io.github.dlqgateway.v1.MessageServiceProto.NackRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.NackResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getNackMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lengthens the leases of deliveries.
     * </pre>
     */
    default void extend(io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getExtendMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service MessageService.
   * <pre>
   * What producers and consumers call. A consumer with its own broker client
   * reports, screens and completes. One without publishes, receives and acks.
   * </pre>
   */
  public static abstract class MessageServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return MessageServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service MessageService.
   * <pre>
   * What producers and consumers call. A consumer with its own broker client
   * reports, screens and completes. One without publishes, receives and acks.
   * </pre>
   */
  public static final class MessageServiceStub
      extends io.grpc.stub.AbstractAsyncStub<MessageServiceStub> {
    private MessageServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected MessageServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new MessageServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Reports that a handler failed, and says what to do with the message.
     * </pre>
     */
    public void reportFailure(io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getReportFailureMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Reports several failures. Each has its own verdict and status.
     * </pre>
     */
    public void batchReportFailures(io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getBatchReportFailuresMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Says whether a handler should see each message. Invalid messages are
     * dead-lettered, and those behind a failed message of their key are parked.
     * </pre>
     */
    public void screen(io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getScreenMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Records that messages were handled, which resolves their letters.
     * </pre>
     */
    public void complete(io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getCompleteMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Sends messages to the route's source. Invalid ones are dead-lettered instead.
     * </pre>
     */
    public void publish(io.github.dlqgateway.v1.MessageServiceProto.PublishRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.PublishResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getPublishMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Leases screened messages from the route's source. The broker keeps each one
     * until it is settled. An expired lease counts as a TIMEOUT failure.
     * </pre>
     */
    public void receive(io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getReceiveMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Settles deliveries as handled.
     * </pre>
     */
    public void ack(io.github.dlqgateway.v1.MessageServiceProto.AckRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.AckResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getAckMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Settles a delivery as failed.
     * </pre>
     */
    public void nack(io.github.dlqgateway.v1.MessageServiceProto.NackRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.NackResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getNackMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lengthens the leases of deliveries.
     * </pre>
     */
    public void extend(io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getExtendMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service MessageService.
   * <pre>
   * What producers and consumers call. A consumer with its own broker client
   * reports, screens and completes. One without publishes, receives and acks.
   * </pre>
   */
  public static final class MessageServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<MessageServiceBlockingV2Stub> {
    private MessageServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected MessageServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new MessageServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Reports that a handler failed, and says what to do with the message.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse reportFailure(io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getReportFailureMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reports several failures. Each has its own verdict and status.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse batchReportFailures(io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getBatchReportFailuresMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says whether a handler should see each message. Invalid messages are
     * dead-lettered, and those behind a failed message of their key are parked.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse screen(io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getScreenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Records that messages were handled, which resolves their letters.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse complete(io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getCompleteMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sends messages to the route's source. Invalid ones are dead-lettered instead.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.PublishResponse publish(io.github.dlqgateway.v1.MessageServiceProto.PublishRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getPublishMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Leases screened messages from the route's source. The broker keeps each one
     * until it is settled. An expired lease counts as a TIMEOUT failure.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse receive(io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getReceiveMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Settles deliveries as handled.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.AckResponse ack(io.github.dlqgateway.v1.MessageServiceProto.AckRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getAckMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Settles a delivery as failed.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.NackResponse nack(io.github.dlqgateway.v1.MessageServiceProto.NackRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getNackMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lengthens the leases of deliveries.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse extend(io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getExtendMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service MessageService.
   * <pre>
   * What producers and consumers call. A consumer with its own broker client
   * reports, screens and completes. One without publishes, receives and acks.
   * </pre>
   */
  public static final class MessageServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<MessageServiceBlockingStub> {
    private MessageServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected MessageServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new MessageServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Reports that a handler failed, and says what to do with the message.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse reportFailure(io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getReportFailureMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Reports several failures. Each has its own verdict and status.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse batchReportFailures(io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getBatchReportFailuresMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says whether a handler should see each message. Invalid messages are
     * dead-lettered, and those behind a failed message of their key are parked.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse screen(io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getScreenMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Records that messages were handled, which resolves their letters.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse complete(io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getCompleteMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sends messages to the route's source. Invalid ones are dead-lettered instead.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.PublishResponse publish(io.github.dlqgateway.v1.MessageServiceProto.PublishRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getPublishMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Leases screened messages from the route's source. The broker keeps each one
     * until it is settled. An expired lease counts as a TIMEOUT failure.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse receive(io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getReceiveMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Settles deliveries as handled.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.AckResponse ack(io.github.dlqgateway.v1.MessageServiceProto.AckRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getAckMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Settles a delivery as failed.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.NackResponse nack(io.github.dlqgateway.v1.MessageServiceProto.NackRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getNackMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lengthens the leases of deliveries.
     * </pre>
     */
    public io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse extend(io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getExtendMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service MessageService.
   * <pre>
   * What producers and consumers call. A consumer with its own broker client
   * reports, screens and completes. One without publishes, receives and acks.
   * </pre>
   */
  public static final class MessageServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<MessageServiceFutureStub> {
    private MessageServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected MessageServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new MessageServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Reports that a handler failed, and says what to do with the message.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse> reportFailure(
        io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getReportFailureMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Reports several failures. Each has its own verdict and status.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse> batchReportFailures(
        io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getBatchReportFailuresMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Says whether a handler should see each message. Invalid messages are
     * dead-lettered, and those behind a failed message of their key are parked.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse> screen(
        io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getScreenMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Records that messages were handled, which resolves their letters.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse> complete(
        io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getCompleteMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Sends messages to the route's source. Invalid ones are dead-lettered instead.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.PublishResponse> publish(
        io.github.dlqgateway.v1.MessageServiceProto.PublishRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getPublishMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Leases screened messages from the route's source. The broker keeps each one
     * until it is settled. An expired lease counts as a TIMEOUT failure.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse> receive(
        io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getReceiveMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Settles deliveries as handled.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.AckResponse> ack(
        io.github.dlqgateway.v1.MessageServiceProto.AckRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getAckMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Settles a delivery as failed.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.NackResponse> nack(
        io.github.dlqgateway.v1.MessageServiceProto.NackRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getNackMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lengthens the leases of deliveries.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse> extend(
        io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getExtendMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_REPORT_FAILURE = 0;
  private static final int METHODID_BATCH_REPORT_FAILURES = 1;
  private static final int METHODID_SCREEN = 2;
  private static final int METHODID_COMPLETE = 3;
  private static final int METHODID_PUBLISH = 4;
  private static final int METHODID_RECEIVE = 5;
  private static final int METHODID_ACK = 6;
  private static final int METHODID_NACK = 7;
  private static final int METHODID_EXTEND = 8;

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
        case METHODID_REPORT_FAILURE:
          serviceImpl.reportFailure((io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse>) responseObserver);
          break;
        case METHODID_BATCH_REPORT_FAILURES:
          serviceImpl.batchReportFailures((io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse>) responseObserver);
          break;
        case METHODID_SCREEN:
          serviceImpl.screen((io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse>) responseObserver);
          break;
        case METHODID_COMPLETE:
          serviceImpl.complete((io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse>) responseObserver);
          break;
        case METHODID_PUBLISH:
          serviceImpl.publish((io.github.dlqgateway.v1.MessageServiceProto.PublishRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.PublishResponse>) responseObserver);
          break;
        case METHODID_RECEIVE:
          serviceImpl.receive((io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse>) responseObserver);
          break;
        case METHODID_ACK:
          serviceImpl.ack((io.github.dlqgateway.v1.MessageServiceProto.AckRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.AckResponse>) responseObserver);
          break;
        case METHODID_NACK:
          serviceImpl.nack((io.github.dlqgateway.v1.MessageServiceProto.NackRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.NackResponse>) responseObserver);
          break;
        case METHODID_EXTEND:
          serviceImpl.extend((io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse>) responseObserver);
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
          getReportFailureMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.ReportFailureRequest,
              io.github.dlqgateway.v1.MessageServiceProto.ReportFailureResponse>(
                service, METHODID_REPORT_FAILURE)))
        .addMethod(
          getBatchReportFailuresMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresRequest,
              io.github.dlqgateway.v1.MessageServiceProto.BatchReportFailuresResponse>(
                service, METHODID_BATCH_REPORT_FAILURES)))
        .addMethod(
          getScreenMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.ScreenRequest,
              io.github.dlqgateway.v1.MessageServiceProto.ScreenResponse>(
                service, METHODID_SCREEN)))
        .addMethod(
          getCompleteMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.CompleteRequest,
              io.github.dlqgateway.v1.MessageServiceProto.CompleteResponse>(
                service, METHODID_COMPLETE)))
        .addMethod(
          getPublishMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.PublishRequest,
              io.github.dlqgateway.v1.MessageServiceProto.PublishResponse>(
                service, METHODID_PUBLISH)))
        .addMethod(
          getReceiveMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.ReceiveRequest,
              io.github.dlqgateway.v1.MessageServiceProto.ReceiveResponse>(
                service, METHODID_RECEIVE)))
        .addMethod(
          getAckMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.AckRequest,
              io.github.dlqgateway.v1.MessageServiceProto.AckResponse>(
                service, METHODID_ACK)))
        .addMethod(
          getNackMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.NackRequest,
              io.github.dlqgateway.v1.MessageServiceProto.NackResponse>(
                service, METHODID_NACK)))
        .addMethod(
          getExtendMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.MessageServiceProto.ExtendRequest,
              io.github.dlqgateway.v1.MessageServiceProto.ExtendResponse>(
                service, METHODID_EXTEND)))
        .build();
  }

  private static abstract class MessageServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    MessageServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return io.github.dlqgateway.v1.MessageServiceProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("MessageService");
    }
  }

  private static final class MessageServiceFileDescriptorSupplier
      extends MessageServiceBaseDescriptorSupplier {
    MessageServiceFileDescriptorSupplier() {}
  }

  private static final class MessageServiceMethodDescriptorSupplier
      extends MessageServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    MessageServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (MessageServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new MessageServiceFileDescriptorSupplier())
              .addMethod(getReportFailureMethod())
              .addMethod(getBatchReportFailuresMethod())
              .addMethod(getScreenMethod())
              .addMethod(getCompleteMethod())
              .addMethod(getPublishMethod())
              .addMethod(getReceiveMethod())
              .addMethod(getAckMethod())
              .addMethod(getNackMethod())
              .addMethod(getExtendMethod())
              .build();
        }
      }
    }
    return result;
  }
}
