/** Every message, enum and service of the API. */
export * from "./gen/dlq/v1/approval_pb.js";
export * from "./gen/dlq/v1/explanation_pb.js";
export * from "./gen/dlq/v1/letter_pb.js";
export * from "./gen/dlq/v1/letter_service_pb.js";
export * from "./gen/dlq/v1/message_pb.js";
export * from "./gen/dlq/v1/message_service_pb.js";
export * from "./gen/dlq/v1/platform_service_pb.js";
export * from "./gen/dlq/v1/replay_service_pb.js";
export * from "./gen/dlq/v1/route_service_pb.js";
