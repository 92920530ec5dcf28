package io.github.dlqgateway.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Finds, reads and closes letters. When reading, route "-" means every route
 * that the caller may see.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class LetterServiceGrpc {

  private LetterServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "dlq.v1.LetterService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse> getListLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse> getListLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse> getListLettersMethod;
    if ((getListLettersMethod = LetterServiceGrpc.getListLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getListLettersMethod = LetterServiceGrpc.getListLettersMethod) == null) {
          LetterServiceGrpc.getListLettersMethod = getListLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("ListLetters"))
              .build();
        }
      }
    }
    return getListLettersMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse> getGetLetterMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetLetter",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse> getGetLetterMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest, io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse> getGetLetterMethod;
    if ((getGetLetterMethod = LetterServiceGrpc.getGetLetterMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getGetLetterMethod = LetterServiceGrpc.getGetLetterMethod) == null) {
          LetterServiceGrpc.getGetLetterMethod = getGetLetterMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest, io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetLetter"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("GetLetter"))
              .build();
        }
      }
    }
    return getGetLetterMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest,
      com.google.api.HttpBody> getGetPayloadMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetPayload",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest.class,
      responseType = com.google.api.HttpBody.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest,
      com.google.api.HttpBody> getGetPayloadMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest, com.google.api.HttpBody> getGetPayloadMethod;
    if ((getGetPayloadMethod = LetterServiceGrpc.getGetPayloadMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getGetPayloadMethod = LetterServiceGrpc.getGetPayloadMethod) == null) {
          LetterServiceGrpc.getGetPayloadMethod = getGetPayloadMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest, com.google.api.HttpBody>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetPayload"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  com.google.api.HttpBody.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("GetPayload"))
              .build();
        }
      }
    }
    return getGetPayloadMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse> getListGroupsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ListGroups",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse> getListGroupsMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest, io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse> getListGroupsMethod;
    if ((getListGroupsMethod = LetterServiceGrpc.getListGroupsMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getListGroupsMethod = LetterServiceGrpc.getListGroupsMethod) == null) {
          LetterServiceGrpc.getListGroupsMethod = getListGroupsMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest, io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ListGroups"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("ListGroups"))
              .build();
        }
      }
    }
    return getListGroupsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse> getGetSearchProgressMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetSearchProgress",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse> getGetSearchProgressMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest, io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse> getGetSearchProgressMethod;
    if ((getGetSearchProgressMethod = LetterServiceGrpc.getGetSearchProgressMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getGetSearchProgressMethod = LetterServiceGrpc.getGetSearchProgressMethod) == null) {
          LetterServiceGrpc.getGetSearchProgressMethod = getGetSearchProgressMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest, io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetSearchProgress"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("GetSearchProgress"))
              .build();
        }
      }
    }
    return getGetSearchProgressMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse> getGetExplanationMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetExplanation",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse> getGetExplanationMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest, io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse> getGetExplanationMethod;
    if ((getGetExplanationMethod = LetterServiceGrpc.getGetExplanationMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getGetExplanationMethod = LetterServiceGrpc.getGetExplanationMethod) == null) {
          LetterServiceGrpc.getGetExplanationMethod = getGetExplanationMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest, io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetExplanation"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("GetExplanation"))
              .build();
        }
      }
    }
    return getGetExplanationMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse> getGetGroupMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetGroup",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse> getGetGroupMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest, io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse> getGetGroupMethod;
    if ((getGetGroupMethod = LetterServiceGrpc.getGetGroupMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getGetGroupMethod = LetterServiceGrpc.getGetGroupMethod) == null) {
          LetterServiceGrpc.getGetGroupMethod = getGetGroupMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest, io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetGroup"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("GetGroup"))
              .build();
        }
      }
    }
    return getGetGroupMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest,
      io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse> getUpdateGroupMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "UpdateGroup",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest,
      io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse> getUpdateGroupMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest, io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse> getUpdateGroupMethod;
    if ((getUpdateGroupMethod = LetterServiceGrpc.getUpdateGroupMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getUpdateGroupMethod = LetterServiceGrpc.getUpdateGroupMethod) == null) {
          LetterServiceGrpc.getUpdateGroupMethod = getUpdateGroupMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest, io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "UpdateGroup"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("UpdateGroup"))
              .build();
        }
      }
    }
    return getUpdateGroupMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse> getGetSummaryMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "GetSummary",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest,
      io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse> getGetSummaryMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest, io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse> getGetSummaryMethod;
    if ((getGetSummaryMethod = LetterServiceGrpc.getGetSummaryMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getGetSummaryMethod = LetterServiceGrpc.getGetSummaryMethod) == null) {
          LetterServiceGrpc.getGetSummaryMethod = getGetSummaryMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest, io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "GetSummary"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("GetSummary"))
              .build();
        }
      }
    }
    return getGetSummaryMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse> getReclassifyLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ReclassifyLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse> getReclassifyLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse> getReclassifyLettersMethod;
    if ((getReclassifyLettersMethod = LetterServiceGrpc.getReclassifyLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getReclassifyLettersMethod = LetterServiceGrpc.getReclassifyLettersMethod) == null) {
          LetterServiceGrpc.getReclassifyLettersMethod = getReclassifyLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ReclassifyLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("ReclassifyLetters"))
              .build();
        }
      }
    }
    return getReclassifyLettersMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse> getDiscardLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "DiscardLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse> getDiscardLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse> getDiscardLettersMethod;
    if ((getDiscardLettersMethod = LetterServiceGrpc.getDiscardLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getDiscardLettersMethod = LetterServiceGrpc.getDiscardLettersMethod) == null) {
          LetterServiceGrpc.getDiscardLettersMethod = getDiscardLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "DiscardLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("DiscardLetters"))
              .build();
        }
      }
    }
    return getDiscardLettersMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse> getRestoreLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "RestoreLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse> getRestoreLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse> getRestoreLettersMethod;
    if ((getRestoreLettersMethod = LetterServiceGrpc.getRestoreLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getRestoreLettersMethod = LetterServiceGrpc.getRestoreLettersMethod) == null) {
          LetterServiceGrpc.getRestoreLettersMethod = getRestoreLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "RestoreLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("RestoreLetters"))
              .build();
        }
      }
    }
    return getRestoreLettersMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse> getResolveLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ResolveLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse> getResolveLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse> getResolveLettersMethod;
    if ((getResolveLettersMethod = LetterServiceGrpc.getResolveLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getResolveLettersMethod = LetterServiceGrpc.getResolveLettersMethod) == null) {
          LetterServiceGrpc.getResolveLettersMethod = getResolveLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ResolveLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("ResolveLetters"))
              .build();
        }
      }
    }
    return getResolveLettersMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse> getPurgeLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "PurgeLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse> getPurgeLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse> getPurgeLettersMethod;
    if ((getPurgeLettersMethod = LetterServiceGrpc.getPurgeLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getPurgeLettersMethod = LetterServiceGrpc.getPurgeLettersMethod) == null) {
          LetterServiceGrpc.getPurgeLettersMethod = getPurgeLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "PurgeLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("PurgeLetters"))
              .build();
        }
      }
    }
    return getPurgeLettersMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse> getEraseLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "EraseLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse> getEraseLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse> getEraseLettersMethod;
    if ((getEraseLettersMethod = LetterServiceGrpc.getEraseLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getEraseLettersMethod = LetterServiceGrpc.getEraseLettersMethod) == null) {
          LetterServiceGrpc.getEraseLettersMethod = getEraseLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "EraseLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("EraseLetters"))
              .build();
        }
      }
    }
    return getEraseLettersMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse> getExportLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ExportLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse> getExportLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse> getExportLettersMethod;
    if ((getExportLettersMethod = LetterServiceGrpc.getExportLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getExportLettersMethod = LetterServiceGrpc.getExportLettersMethod) == null) {
          LetterServiceGrpc.getExportLettersMethod = getExportLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ExportLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("ExportLetters"))
              .build();
        }
      }
    }
    return getExportLettersMethod;
  }

  private static volatile io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse> getImportLettersMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ImportLetters",
      requestType = io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest.class,
      responseType = io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest,
      io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse> getImportLettersMethod() {
    io.grpc.MethodDescriptor<io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse> getImportLettersMethod;
    if ((getImportLettersMethod = LetterServiceGrpc.getImportLettersMethod) == null) {
      synchronized (LetterServiceGrpc.class) {
        if ((getImportLettersMethod = LetterServiceGrpc.getImportLettersMethod) == null) {
          LetterServiceGrpc.getImportLettersMethod = getImportLettersMethod =
              io.grpc.MethodDescriptor.<io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest, io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ImportLetters"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse.getDefaultInstance()))
              .setSchemaDescriptor(new LetterServiceMethodDescriptorSupplier("ImportLetters"))
              .build();
        }
      }
    }
    return getImportLettersMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static LetterServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<LetterServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<LetterServiceStub>() {
        @java.lang.Override
        public LetterServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new LetterServiceStub(channel, callOptions);
        }
      };
    return LetterServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static LetterServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<LetterServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<LetterServiceBlockingV2Stub>() {
        @java.lang.Override
        public LetterServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new LetterServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return LetterServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static LetterServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<LetterServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<LetterServiceBlockingStub>() {
        @java.lang.Override
        public LetterServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new LetterServiceBlockingStub(channel, callOptions);
        }
      };
    return LetterServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static LetterServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<LetterServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<LetterServiceFutureStub>() {
        @java.lang.Override
        public LetterServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new LetterServiceFutureStub(channel, callOptions);
        }
      };
    return LetterServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Finds, reads and closes letters. When reading, route "-" means every route
   * that the caller may see.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Lists letters, oldest first. Pages stay stable while letters arrive.
     * </pre>
     */
    default void listLetters(io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListLettersMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns a letter with its body and history, redacted as its route says.
     * </pre>
     */
    default void getLetter(io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetLetterMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns a letter's body exactly as it arrived. The read is audited.
     * buf:lint:ignore RPC_RESPONSE_STANDARD_NAME
     * </pre>
     */
    default void getPayload(io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest request,
        io.grpc.stub.StreamObserver<com.google.api.HttpBody> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetPayloadMethod(), responseObserver);
    }

    /**
     * <pre>
     * Lists groups of like failures, largest first.
     * </pre>
     */
    default void listGroups(io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getListGroupsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Says how far a call has come with reading letters. Name the call with the header
     * Dlq-Search-Id. Only the replica that runs it knows it, and only while it runs.
     * </pre>
     */
    default void getSearchProgress(io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetSearchProgressMethod(), responseObserver);
    }

    /**
     * <pre>
     * Says what sets a route's letters apart from its healthy messages.
     * </pre>
     */
    default void getExplanation(io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetExplanationMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns a group, even one with no open letters.
     * </pre>
     */
    default void getGroup(io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetGroupMethod(), responseObserver);
    }

    /**
     * <pre>
     * Sets a group's assignee, note or ticket link.
     * </pre>
     */
    default void updateGroup(io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getUpdateGroupMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns the groups that are new, have regressed, were cleared, or have waited longest.
     * </pre>
     */
    default void getSummary(io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getGetSummaryMethod(), responseObserver);
    }

    /**
     * <pre>
     * Applies the route's present schema, rules and grouping to stored letters. It sends
     * nothing, and changes no letter's state.
     * </pre>
     */
    default void reclassifyLetters(io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getReclassifyLettersMethod(), responseObserver);
    }

    /**
     * <pre>
     * Closes letters without sending them. They can be restored until purged.
     * </pre>
     */
    default void discardLetters(io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getDiscardLettersMethod(), responseObserver);
    }

    /**
     * <pre>
     * Makes discarded letters dead again.
     * </pre>
     */
    default void restoreLetters(io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getRestoreLettersMethod(), responseObserver);
    }

    /**
     * <pre>
     * Closes letters that were dealt with some other way.
     * </pre>
     */
    default void resolveLetters(io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getResolveLettersMethod(), responseObserver);
    }

    /**
     * <pre>
     * Deletes letters for good.
     * </pre>
     */
    default void purgeLetters(io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getPurgeLettersMethod(), responseObserver);
    }

    /**
     * <pre>
     * Deletes letters in any state, with every copy and every quote of their
     * values that the gateway holds.
     * </pre>
     */
    default void eraseLetters(io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getEraseLettersMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns whole, unredacted letters for ImportLetters. The read is audited.
     * </pre>
     */
    default void exportLetters(io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getExportLettersMethod(), responseObserver);
    }

    /**
     * <pre>
     * Stores exported letters. Importing a letter twice stores it once.
     * </pre>
     */
    default void importLetters(io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getImportLettersMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service LetterService.
   * <pre>
   * Finds, reads and closes letters. When reading, route "-" means every route
   * that the caller may see.
   * </pre>
   */
  public static abstract class LetterServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return LetterServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service LetterService.
   * <pre>
   * Finds, reads and closes letters. When reading, route "-" means every route
   * that the caller may see.
   * </pre>
   */
  public static final class LetterServiceStub
      extends io.grpc.stub.AbstractAsyncStub<LetterServiceStub> {
    private LetterServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected LetterServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new LetterServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists letters, oldest first. Pages stay stable while letters arrive.
     * </pre>
     */
    public void listLetters(io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListLettersMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns a letter with its body and history, redacted as its route says.
     * </pre>
     */
    public void getLetter(io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetLetterMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns a letter's body exactly as it arrived. The read is audited.
     * buf:lint:ignore RPC_RESPONSE_STANDARD_NAME
     * </pre>
     */
    public void getPayload(io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest request,
        io.grpc.stub.StreamObserver<com.google.api.HttpBody> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetPayloadMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Lists groups of like failures, largest first.
     * </pre>
     */
    public void listGroups(io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getListGroupsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Says how far a call has come with reading letters. Name the call with the header
     * Dlq-Search-Id. Only the replica that runs it knows it, and only while it runs.
     * </pre>
     */
    public void getSearchProgress(io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetSearchProgressMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Says what sets a route's letters apart from its healthy messages.
     * </pre>
     */
    public void getExplanation(io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetExplanationMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns a group, even one with no open letters.
     * </pre>
     */
    public void getGroup(io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetGroupMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Sets a group's assignee, note or ticket link.
     * </pre>
     */
    public void updateGroup(io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getUpdateGroupMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns the groups that are new, have regressed, were cleared, or have waited longest.
     * </pre>
     */
    public void getSummary(io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getGetSummaryMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Applies the route's present schema, rules and grouping to stored letters. It sends
     * nothing, and changes no letter's state.
     * </pre>
     */
    public void reclassifyLetters(io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getReclassifyLettersMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Closes letters without sending them. They can be restored until purged.
     * </pre>
     */
    public void discardLetters(io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getDiscardLettersMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Makes discarded letters dead again.
     * </pre>
     */
    public void restoreLetters(io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getRestoreLettersMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Closes letters that were dealt with some other way.
     * </pre>
     */
    public void resolveLetters(io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getResolveLettersMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Deletes letters for good.
     * </pre>
     */
    public void purgeLetters(io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getPurgeLettersMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Deletes letters in any state, with every copy and every quote of their
     * values that the gateway holds.
     * </pre>
     */
    public void eraseLetters(io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getEraseLettersMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns whole, unredacted letters for ImportLetters. The read is audited.
     * </pre>
     */
    public void exportLetters(io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getExportLettersMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Stores exported letters. Importing a letter twice stores it once.
     * </pre>
     */
    public void importLetters(io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest request,
        io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getImportLettersMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service LetterService.
   * <pre>
   * Finds, reads and closes letters. When reading, route "-" means every route
   * that the caller may see.
   * </pre>
   */
  public static final class LetterServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<LetterServiceBlockingV2Stub> {
    private LetterServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected LetterServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new LetterServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists letters, oldest first. Pages stay stable while letters arrive.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse listLetters(io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a letter with its body and history, redacted as its route says.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse getLetter(io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetLetterMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a letter's body exactly as it arrived. The read is audited.
     * buf:lint:ignore RPC_RESPONSE_STANDARD_NAME
     * </pre>
     */
    public com.google.api.HttpBody getPayload(io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetPayloadMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists groups of like failures, largest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse listGroups(io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getListGroupsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says how far a call has come with reading letters. Name the call with the header
     * Dlq-Search-Id. Only the replica that runs it knows it, and only while it runs.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse getSearchProgress(io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetSearchProgressMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says what sets a route's letters apart from its healthy messages.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse getExplanation(io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetExplanationMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a group, even one with no open letters.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse getGroup(io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetGroupMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sets a group's assignee, note or ticket link.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse updateGroup(io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getUpdateGroupMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns the groups that are new, have regressed, were cleared, or have waited longest.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse getSummary(io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getGetSummaryMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Applies the route's present schema, rules and grouping to stored letters. It sends
     * nothing, and changes no letter's state.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse reclassifyLetters(io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getReclassifyLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Closes letters without sending them. They can be restored until purged.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse discardLetters(io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getDiscardLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Makes discarded letters dead again.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse restoreLetters(io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getRestoreLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Closes letters that were dealt with some other way.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse resolveLetters(io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getResolveLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Deletes letters for good.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse purgeLetters(io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getPurgeLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Deletes letters in any state, with every copy and every quote of their
     * values that the gateway holds.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse eraseLetters(io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getEraseLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns whole, unredacted letters for ImportLetters. The read is audited.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse exportLetters(io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getExportLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stores exported letters. Importing a letter twice stores it once.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse importLetters(io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getImportLettersMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service LetterService.
   * <pre>
   * Finds, reads and closes letters. When reading, route "-" means every route
   * that the caller may see.
   * </pre>
   */
  public static final class LetterServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<LetterServiceBlockingStub> {
    private LetterServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected LetterServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new LetterServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists letters, oldest first. Pages stay stable while letters arrive.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse listLetters(io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a letter with its body and history, redacted as its route says.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse getLetter(io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetLetterMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a letter's body exactly as it arrived. The read is audited.
     * buf:lint:ignore RPC_RESPONSE_STANDARD_NAME
     * </pre>
     */
    public com.google.api.HttpBody getPayload(io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetPayloadMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Lists groups of like failures, largest first.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse listGroups(io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getListGroupsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says how far a call has come with reading letters. Name the call with the header
     * Dlq-Search-Id. Only the replica that runs it knows it, and only while it runs.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse getSearchProgress(io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetSearchProgressMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Says what sets a route's letters apart from its healthy messages.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse getExplanation(io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetExplanationMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns a group, even one with no open letters.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse getGroup(io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetGroupMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Sets a group's assignee, note or ticket link.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse updateGroup(io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getUpdateGroupMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns the groups that are new, have regressed, were cleared, or have waited longest.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse getSummary(io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getGetSummaryMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Applies the route's present schema, rules and grouping to stored letters. It sends
     * nothing, and changes no letter's state.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse reclassifyLetters(io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getReclassifyLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Closes letters without sending them. They can be restored until purged.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse discardLetters(io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getDiscardLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Makes discarded letters dead again.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse restoreLetters(io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getRestoreLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Closes letters that were dealt with some other way.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse resolveLetters(io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getResolveLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Deletes letters for good.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse purgeLetters(io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getPurgeLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Deletes letters in any state, with every copy and every quote of their
     * values that the gateway holds.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse eraseLetters(io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getEraseLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns whole, unredacted letters for ImportLetters. The read is audited.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse exportLetters(io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getExportLettersMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Stores exported letters. Importing a letter twice stores it once.
     * </pre>
     */
    public io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse importLetters(io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getImportLettersMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service LetterService.
   * <pre>
   * Finds, reads and closes letters. When reading, route "-" means every route
   * that the caller may see.
   * </pre>
   */
  public static final class LetterServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<LetterServiceFutureStub> {
    private LetterServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected LetterServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new LetterServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Lists letters, oldest first. Pages stay stable while letters arrive.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse> listLetters(
        io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListLettersMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns a letter with its body and history, redacted as its route says.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse> getLetter(
        io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetLetterMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns a letter's body exactly as it arrived. The read is audited.
     * buf:lint:ignore RPC_RESPONSE_STANDARD_NAME
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<com.google.api.HttpBody> getPayload(
        io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetPayloadMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Lists groups of like failures, largest first.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse> listGroups(
        io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getListGroupsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Says how far a call has come with reading letters. Name the call with the header
     * Dlq-Search-Id. Only the replica that runs it knows it, and only while it runs.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse> getSearchProgress(
        io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetSearchProgressMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Says what sets a route's letters apart from its healthy messages.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse> getExplanation(
        io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetExplanationMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns a group, even one with no open letters.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse> getGroup(
        io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetGroupMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Sets a group's assignee, note or ticket link.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse> updateGroup(
        io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getUpdateGroupMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns the groups that are new, have regressed, were cleared, or have waited longest.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse> getSummary(
        io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getGetSummaryMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Applies the route's present schema, rules and grouping to stored letters. It sends
     * nothing, and changes no letter's state.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse> reclassifyLetters(
        io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getReclassifyLettersMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Closes letters without sending them. They can be restored until purged.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse> discardLetters(
        io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getDiscardLettersMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Makes discarded letters dead again.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse> restoreLetters(
        io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getRestoreLettersMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Closes letters that were dealt with some other way.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse> resolveLetters(
        io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getResolveLettersMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Deletes letters for good.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse> purgeLetters(
        io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getPurgeLettersMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Deletes letters in any state, with every copy and every quote of their
     * values that the gateway holds.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse> eraseLetters(
        io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getEraseLettersMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns whole, unredacted letters for ImportLetters. The read is audited.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse> exportLetters(
        io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getExportLettersMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Stores exported letters. Importing a letter twice stores it once.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse> importLetters(
        io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getImportLettersMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_LIST_LETTERS = 0;
  private static final int METHODID_GET_LETTER = 1;
  private static final int METHODID_GET_PAYLOAD = 2;
  private static final int METHODID_LIST_GROUPS = 3;
  private static final int METHODID_GET_SEARCH_PROGRESS = 4;
  private static final int METHODID_GET_EXPLANATION = 5;
  private static final int METHODID_GET_GROUP = 6;
  private static final int METHODID_UPDATE_GROUP = 7;
  private static final int METHODID_GET_SUMMARY = 8;
  private static final int METHODID_RECLASSIFY_LETTERS = 9;
  private static final int METHODID_DISCARD_LETTERS = 10;
  private static final int METHODID_RESTORE_LETTERS = 11;
  private static final int METHODID_RESOLVE_LETTERS = 12;
  private static final int METHODID_PURGE_LETTERS = 13;
  private static final int METHODID_ERASE_LETTERS = 14;
  private static final int METHODID_EXPORT_LETTERS = 15;
  private static final int METHODID_IMPORT_LETTERS = 16;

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
        case METHODID_LIST_LETTERS:
          serviceImpl.listLetters((io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse>) responseObserver);
          break;
        case METHODID_GET_LETTER:
          serviceImpl.getLetter((io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse>) responseObserver);
          break;
        case METHODID_GET_PAYLOAD:
          serviceImpl.getPayload((io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest) request,
              (io.grpc.stub.StreamObserver<com.google.api.HttpBody>) responseObserver);
          break;
        case METHODID_LIST_GROUPS:
          serviceImpl.listGroups((io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse>) responseObserver);
          break;
        case METHODID_GET_SEARCH_PROGRESS:
          serviceImpl.getSearchProgress((io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse>) responseObserver);
          break;
        case METHODID_GET_EXPLANATION:
          serviceImpl.getExplanation((io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse>) responseObserver);
          break;
        case METHODID_GET_GROUP:
          serviceImpl.getGroup((io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse>) responseObserver);
          break;
        case METHODID_UPDATE_GROUP:
          serviceImpl.updateGroup((io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse>) responseObserver);
          break;
        case METHODID_GET_SUMMARY:
          serviceImpl.getSummary((io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse>) responseObserver);
          break;
        case METHODID_RECLASSIFY_LETTERS:
          serviceImpl.reclassifyLetters((io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse>) responseObserver);
          break;
        case METHODID_DISCARD_LETTERS:
          serviceImpl.discardLetters((io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse>) responseObserver);
          break;
        case METHODID_RESTORE_LETTERS:
          serviceImpl.restoreLetters((io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse>) responseObserver);
          break;
        case METHODID_RESOLVE_LETTERS:
          serviceImpl.resolveLetters((io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse>) responseObserver);
          break;
        case METHODID_PURGE_LETTERS:
          serviceImpl.purgeLetters((io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse>) responseObserver);
          break;
        case METHODID_ERASE_LETTERS:
          serviceImpl.eraseLetters((io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse>) responseObserver);
          break;
        case METHODID_EXPORT_LETTERS:
          serviceImpl.exportLetters((io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse>) responseObserver);
          break;
        case METHODID_IMPORT_LETTERS:
          serviceImpl.importLetters((io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest) request,
              (io.grpc.stub.StreamObserver<io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse>) responseObserver);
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
          getListLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.ListLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.ListLettersResponse>(
                service, METHODID_LIST_LETTERS)))
        .addMethod(
          getGetLetterMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.GetLetterRequest,
              io.github.dlqgateway.v1.LetterServiceProto.GetLetterResponse>(
                service, METHODID_GET_LETTER)))
        .addMethod(
          getGetPayloadMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.GetPayloadRequest,
              com.google.api.HttpBody>(
                service, METHODID_GET_PAYLOAD)))
        .addMethod(
          getListGroupsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.ListGroupsRequest,
              io.github.dlqgateway.v1.LetterServiceProto.ListGroupsResponse>(
                service, METHODID_LIST_GROUPS)))
        .addMethod(
          getGetSearchProgressMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressRequest,
              io.github.dlqgateway.v1.LetterServiceProto.GetSearchProgressResponse>(
                service, METHODID_GET_SEARCH_PROGRESS)))
        .addMethod(
          getGetExplanationMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.GetExplanationRequest,
              io.github.dlqgateway.v1.LetterServiceProto.GetExplanationResponse>(
                service, METHODID_GET_EXPLANATION)))
        .addMethod(
          getGetGroupMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.GetGroupRequest,
              io.github.dlqgateway.v1.LetterServiceProto.GetGroupResponse>(
                service, METHODID_GET_GROUP)))
        .addMethod(
          getUpdateGroupMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupRequest,
              io.github.dlqgateway.v1.LetterServiceProto.UpdateGroupResponse>(
                service, METHODID_UPDATE_GROUP)))
        .addMethod(
          getGetSummaryMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.GetSummaryRequest,
              io.github.dlqgateway.v1.LetterServiceProto.GetSummaryResponse>(
                service, METHODID_GET_SUMMARY)))
        .addMethod(
          getReclassifyLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.ReclassifyLettersResponse>(
                service, METHODID_RECLASSIFY_LETTERS)))
        .addMethod(
          getDiscardLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.DiscardLettersResponse>(
                service, METHODID_DISCARD_LETTERS)))
        .addMethod(
          getRestoreLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.RestoreLettersResponse>(
                service, METHODID_RESTORE_LETTERS)))
        .addMethod(
          getResolveLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.ResolveLettersResponse>(
                service, METHODID_RESOLVE_LETTERS)))
        .addMethod(
          getPurgeLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.PurgeLettersResponse>(
                service, METHODID_PURGE_LETTERS)))
        .addMethod(
          getEraseLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.EraseLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.EraseLettersResponse>(
                service, METHODID_ERASE_LETTERS)))
        .addMethod(
          getExportLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.ExportLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.ExportLettersResponse>(
                service, METHODID_EXPORT_LETTERS)))
        .addMethod(
          getImportLettersMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              io.github.dlqgateway.v1.LetterServiceProto.ImportLettersRequest,
              io.github.dlqgateway.v1.LetterServiceProto.ImportLettersResponse>(
                service, METHODID_IMPORT_LETTERS)))
        .build();
  }

  private static abstract class LetterServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    LetterServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return io.github.dlqgateway.v1.LetterServiceProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("LetterService");
    }
  }

  private static final class LetterServiceFileDescriptorSupplier
      extends LetterServiceBaseDescriptorSupplier {
    LetterServiceFileDescriptorSupplier() {}
  }

  private static final class LetterServiceMethodDescriptorSupplier
      extends LetterServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    LetterServiceMethodDescriptorSupplier(java.lang.String methodName) {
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
      synchronized (LetterServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new LetterServiceFileDescriptorSupplier())
              .addMethod(getListLettersMethod())
              .addMethod(getGetLetterMethod())
              .addMethod(getGetPayloadMethod())
              .addMethod(getListGroupsMethod())
              .addMethod(getGetSearchProgressMethod())
              .addMethod(getGetExplanationMethod())
              .addMethod(getGetGroupMethod())
              .addMethod(getUpdateGroupMethod())
              .addMethod(getGetSummaryMethod())
              .addMethod(getReclassifyLettersMethod())
              .addMethod(getDiscardLettersMethod())
              .addMethod(getRestoreLettersMethod())
              .addMethod(getResolveLettersMethod())
              .addMethod(getPurgeLettersMethod())
              .addMethod(getEraseLettersMethod())
              .addMethod(getExportLettersMethod())
              .addMethod(getImportLettersMethod())
              .build();
        }
      }
    }
    return result;
  }
}
